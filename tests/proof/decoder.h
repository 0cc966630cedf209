/* The invariant that ties a decoder to the wire, and the contracts of kernel/unmux.h. */
#include "unmux.h"

static const uint8_t held[16];

// The frame that the caller is in. It moves on when the caller has taken all of a last piece.
//@ ghost uint64_t frame;

/*@
predicate in_header(unmux_decoder d, integer f) =
    d.offset == f + d.seen_ && could_be_header(f, d.seen_) && d.remaining == 0 &&
    (d.seen_ > 0 ==> d.stream == wire(f)) && (d.seen_ > 4 ==> d.length_[0] == wire(f + 4)) &&
    (d.seen_ > 5 ==> d.length_[1] == wire(f + 5)) && (d.seen_ > 6 ==> d.length_[2] == wire(f + 6));

predicate in_payload(unmux_decoder d, integer f) =
    error_in(f) == UNMUX_OK && d.stream == wire(f) && d.offset + d.remaining == end_of(f) &&
    (d.seen_ == 8 ? d.offset == f + 8 : d.seen_ == 9 && d.offset > f + 8);

// The `size` bytes before the offset are d.stream and then zeros.
predicate holds(unmux_decoder d, integer size) =
    size <= 3 && size <= d.offset && could_be_header(d.offset - size, size) &&
    (size > 0 ==> d.stream == wire(d.offset - size));

predicate follows(unmux_decoder d, integer f) =
    d.max_frame == chosen_limit && d.stream <= 3 &&
    (d.mode == UNMUX_RAW ? is_raw && d.error == UNMUX_OK && holds(d, d.seen_) :
        (d.mode == UNMUX_AUTO ? chosen_mode == UNMUX_AUTO && f == 0 && d.seen_ <= 3 && d.error == UNMUX_OK
                              : d.mode == UNMUX_FRAMED && !is_raw) &&
        (d.error != UNMUX_OK ? d.error == error_in(f) && d.offset == f :
         d.seen_ < 8         ? in_header(d, f) : in_payload(d, f)));

// The invariant between calls: an empty frame never waits to be delivered.
predicate at_rest(unmux_decoder d, integer f) =
    follows(d, f) && (d.seen_ >= 8 && d.error == UNMUX_OK ==> d.remaining > 0);

// Where on the wire the next piece starts.
logic integer due(unmux_decoder d, integer f) =
    is_raw ? d.offset - d.seen_ : \max(d.offset, f + 8);

check lemma a_new_decoder_is_at_the_first_frame: \forall unmux_decoder d;
    UNMUX_FRAMED <= d.mode == chosen_mode <= UNMUX_AUTO && d.max_frame == chosen_limit &&
    d.offset == d.error == d.remaining == d.stream == d.seen_ == 0 ==>
        at_rest(d, 0) && due(d, 0) == (is_raw ? 0 : 8);

// A read of any size, at any address, that goes on from where the decoder is.
predicate continues(unmux_input in, unmux_decoder d) =
    d.error == UNMUX_OK ==> copies_wire(in.data, in.size, d.offset) && d.offset + in.size <= INT64_MAX;

// Bytes have gone from the front of the input to the decoder's offset.
predicate advanced(unmux_decoder d0, unmux_input in0, unmux_decoder d, unmux_input in) =
    in.size <= in0.size && in.data == in0.data + (in0.size - in.size) &&
    (d0.error != UNMUX_OK ==> d.error == d0.error && in.size == in0.size) &&
    (d.error == UNMUX_OK ==> d.offset == d0.offset + (in0.size - in.size));

// Every piece lowers this, so a loop over unmux_next() ends.
logic integer work_left(unmux_decoder d, unmux_input in) = 2 * in.size + (d.seen_ > 0 ? 1 : 0);

// Bytes that auto mode held come from a table. Any other piece is the last bytes consumed.
logic boolean was_held(unmux_decoder d, unmux_input in) = d.mode == UNMUX_RAW && in.size > 0;

predicate just_gave(unmux_piece p, unmux_decoder d, unmux_input in, integer f) =
    is_right(p, f, d.offset - p.size) && p.size <= d.offset &&
    at_rest(d, p.last ? end_of(f) : f) && d.error == UNMUX_OK &&
    (is_raw ? d.mode == UNMUX_RAW && d.seen_ == 0 : d.mode == UNMUX_FRAMED && d.stream == wire(f)) &&
    (was_held(d, in) ? holds(d, p.size) && p.data == &held[4 * d.stream] : p.data + p.size == in.data);

predicate next(boolean gave, unmux_piece p, unmux_decoder d0, unmux_input in0, unmux_decoder d,
               unmux_input in, integer f) =
    advanced(d0, in0, d, in) &&
    (gave ? just_gave(p, d, in, f) && d.offset - p.size == due(d0, f) &&
            (was_held(d, in) || (p.size <= in0.size - in.size && (p.last || in.size == 0))) &&
            work_left(d, in) < work_left(d0, in0)
          : at_rest(d, f) && due(d, f) == due(d0, f) && (in.size == 0 || d.error != UNMUX_OK));
*/

/*@ requires a <= 255 && b <= 255 && c <= 255 && d <= 255;
    terminates \true;
    assigns \nothing;
    ensures \result == big_endian(a, b, c, d); */
static inline uint32_t unmux_word_(uint32_t a, uint32_t b, uint32_t c, uint32_t d);

/*@ requires \valid_read(bytes + (0 .. 3));
    terminates \true;
    assigns \nothing;
    ensures \result == big_endian(bytes[3], bytes[2], bytes[1], bytes[0]); */
static inline uint32_t unmux_read_stream_(const uint8_t bytes[4]);

/*@ requires \valid_read(bytes + (0 .. 3));
    terminates \true;
    assigns \nothing;
    ensures right: \result == big_endian(bytes[0], bytes[1], bytes[2], bytes[3]); */
static inline uint32_t unmux_read_length_(const uint8_t bytes[4]);

/*@ requires at_rest(*d, frame) && continues(*in, *d);
    terminates \true;
    assigns *d, *in, *piece;
    ensures right: next(\result != 0, *piece, \old(*d), \old(*in), *d, *in, frame); */
bool unmux_next(unmux_decoder *d, unmux_input *in, unmux_piece *piece);

/*@ requires taken < piece->size ==> just_gave(*piece, *d, *in, frame) &&
                 (was_held(*d, *in) || piece->size + in->size <= SIZE_MAX);
    terminates \true;
    assigns *d, *in;
    ensures taken >= piece->size ==> *d == \old(*d) && *in == \old(*in);
    ensures rest_is_due: taken < piece->size ==>
        at_rest(*d, frame) && d->error == UNMUX_OK && advanced(*d, *in, \old(*d), \old(*in)) &&
        due(*d, frame) == \old(d->offset) - piece->size + taken &&
        in->size == \old(in->size + (was_held(*d, *in) ? 0 : piece->size - taken)); */
void unmux_put_back(unmux_decoder *d, unmux_input *in, const unmux_piece *piece, size_t taken);

/*@ requires at_rest(*d, frame);
    terminates \true;
    assigns \nothing;
    ensures \result == (d->error != UNMUX_OK                       ? error_in(frame) :
                        d->mode == UNMUX_RAW || d->offset == frame ? UNMUX_OK :
                        d->offset < frame + 8 ? UNMUX_CUT_HEADER : UNMUX_CUT_PAYLOAD);
    ensures \result == UNMUX_CUT_PAYLOAD ==> d->offset < end_of(frame); */
unmux_error unmux_finish(const unmux_decoder *d);

/*@ terminates \true;
    assigns \nothing; */
const char *unmux_strerror(unmux_error error);

/*@ requires \valid(header + (0 .. 7)) && UNMUX_STDIN <= stream <= UNMUX_DAEMON_ERROR;
    terminates \true;
    assigns header[0 .. 7];
    ensures header[0] == stream && header[1] == header[2] == header[3] == 0 &&
            big_endian(header[4], header[5], header[6], header[7]) == length; */
void unmux_encode_header(uint8_t header[UNMUX_HEADER_SIZE], unmux_stream stream, uint32_t length);
