/* What the right bytes are. Nothing here mentions the decoder or how the input is cut. */
#include "unmux.h"

/*@
// Nothing is known of these, so what is proved holds for every input and every setting.
axiomatic Connection {
    logic uint8_t wire(integer at);
    logic integer chosen_mode;
    logic integer chosen_limit;
}

predicate copies_wire(uint8_t *data, integer size, integer from) =
    \valid_read(data + (0 .. size - 1)) &&
    \forall integer at; from <= at < from + size ==> wire(at) == data[at - from];

logic integer big_endian(integer a, integer b, integer c, integer d) =
    0x1000000 * a + 0x10000 * b + 0x100 * c + d;

// A frame is named by where its header starts. The first is 0, and the next is end_of(frame).
logic integer length_of(integer frame) =
    big_endian(wire(frame + 4), wire(frame + 5), wire(frame + 6), wire(frame + 7));
logic integer end_of(integer frame) = frame + 8 + length_of(frame);

predicate could_be_header(integer frame, integer size) =
    (size > 0 ==> wire(frame) <= 3) && (size > 1 ==> wire(frame + 1) == 0) &&
    (size > 2 ==> wire(frame + 2) == 0) && (size > 3 ==> wire(frame + 3) == 0);

logic integer error_in(integer frame) =
    wire(frame) > 3                                         ? UNMUX_BAD_STREAM :
    wire(frame + 1) + wire(frame + 2) + wire(frame + 3) > 0 ? UNMUX_BAD_PADDING :
    0 < chosen_limit < length_of(frame)                     ? UNMUX_TOO_LONG : UNMUX_OK;

logic boolean is_raw =
    chosen_mode == UNMUX_RAW ||
    (chosen_mode == UNMUX_AUTO && (wire(0) > 3 || wire(1) + wire(2) + wire(3) > 0));

// The piece is the wire's bytes from `at` on, with the stream and the marks that the header implies.
predicate is_right(unmux_piece p, integer frame, integer at) =
    copies_wire(p.data, p.size, at) &&
    (is_raw ? p.stream == UNMUX_STDOUT && p.size > 0 && !p.first && !p.last
            : error_in(frame) == UNMUX_OK && p.stream == wire(frame) &&
              frame + 8 <= at && at + p.size <= end_of(frame) &&
              (p.size > 0 || length_of(frame) == 0) &&
              (p.first <==> at == frame + 8) && (p.last <==> at + p.size == end_of(frame)));
*/
