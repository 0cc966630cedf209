/* What `make prove` proves of kernel/unmux.c, for all inputs. Frama-C joins these contracts to the
 * definitions, which prove.sh includes below with loop.acsl put before their only loop.
 *
 * The memory model assumes that the decoder, the input and the piece are three valid, separate
 * objects, and that the input's bytes lie in none of them. */
#include "unmux.h"

static const uint8_t held[16];

/*@
// True of a zeroed decoder with any mode and limit, and kept by every call.
predicate in_range(unmux_decoder d) =
    UNMUX_FRAMED <= d.mode <= UNMUX_AUTO && 0 <= d.stream <= 3 && 0 <= d.seen_ <= 9 &&
    (d.mode != UNMUX_FRAMED ==> d.seen_ <= 3 && d.error == UNMUX_OK);
predicate at_rest(unmux_decoder d) =
    in_range(d) && (d.seen_ >= 8 && d.error == UNMUX_OK ==> d.remaining > 0);

predicate readable(unmux_input in) = \valid_read(in.data + (0 .. in.size - 1));

// The input has lost bytes from its front, and nothing else has happened to it.
predicate advanced(unmux_input before, unmux_input in) =
    0 <= in.size <= before.size && in.data == before.data + (before.size - in.size);

// Every piece lowers this, so a loop over unmux_next() ends.
logic integer work_left(unmux_decoder d, unmux_input in) = 2 * in.size + (d.seen_ > 0 ? 1 : 0);

// A piece is the last bytes consumed, or up to three that auto mode held, from a constant table.
predicate is_consumed(unmux_piece p, unmux_decoder d, unmux_input before, unmux_input in) =
    p.size <= before.size - in.size && p.data + p.size == in.data &&
    (d.mode == UNMUX_RAW ==> in.size == 0);
predicate is_held(unmux_piece p, unmux_decoder d, unmux_input in) =
    d.mode == UNMUX_RAW && in.size > 0 && p.data == &held[4 * d.stream] && p.size <= 3;

predicate next(boolean gave, unmux_piece p, unmux_decoder d0, unmux_decoder d, unmux_input in0,
               unmux_input in) =
    at_rest(d) && advanced(in0, in) &&
    (d0.error != UNMUX_OK ==> !gave && d.error == d0.error) &&
    (!gave ==> in.size == 0 || d.error != UNMUX_OK) &&
    (gave ==> work_left(d, in) < work_left(d0, in0) &&
              UNMUX_STDIN <= p.stream <= UNMUX_DAEMON_ERROR &&
              (is_consumed(p, d, in0, in) || is_held(p, d, in)));
*/

/*@ requires size <= in->size;
    terminates \true;
    assigns in->data, in->size, d->offset;
    ensures in->size == \old(in->size) - size && in->data == \old(in->data) + size; */
static void advance(unmux_decoder *d, unmux_input *in, size_t size);

/*@ terminates \true;
    assigns \nothing; */
static uint32_t word(uint32_t a, uint32_t b, uint32_t c, uint32_t d);

/*@ terminates \true;
    assigns \nothing; */
static bool too_long(const unmux_decoder *d, uint32_t length);

/*@ terminates \true;
    assigns d->error, d->offset;
    ensures d->error == error; */
static void fail(unmux_decoder *d, unmux_error error);

/*@ requires in_range(*d) && readable(*in);
    requires d->seen_ < 8 && d->mode != UNMUX_RAW && d->error == UNMUX_OK && in->size > 0;
    terminates \true;
    assigns *d, *in;
    ensures in_range(*d) && advanced(\old(*in), *in);
    ensures (in->size == \old(in->size) - 1 && d->seen_ == \old(d->seen_) + 1) ||
            (in->size == \old(in->size) && d->seen_ == \old(d->seen_) &&
             (d->mode == UNMUX_RAW || d->error != UNMUX_OK)); */
static void read_header_byte(unmux_decoder *d, unmux_input *in);

/*@ requires at_rest(*d) && d->mode == UNMUX_RAW;
    terminates \true;
    assigns *d, *in, *piece;
    ensures next(\result != 0, *piece, \old(*d), *d, \old(*in), *in); */
static bool next_raw(unmux_decoder *d, unmux_input *in, unmux_piece *piece);

/*@ requires in_range(*d) && d->seen_ >= 8 && d->error == UNMUX_OK;
    terminates \true;
    assigns *d, *in, *piece;
    ensures next(\result != 0, *piece, \old(*d), *d, \old(*in), *in); */
static bool next_payload(unmux_decoder *d, unmux_input *in, unmux_piece *piece);

/*@ requires at_rest(*d) && readable(*in);
    terminates \true;
    assigns *d, *in, *piece;
    ensures next(\result != 0, *piece, \old(*d), *d, \old(*in), *in); */
static bool next_any(unmux_decoder *d, unmux_input *in, unmux_piece *piece);

/*@ requires at_rest(*d) && readable(*in);
    terminates \true;
    assigns *d, *in, *piece;
    ensures next(\result != 0, *piece, \old(*d), *d, \old(*in), *in); */
bool unmux_next(unmux_decoder *d, unmux_input *in, unmux_piece *piece);

/*@ requires at_rest(*d) && taken < piece->size;
    requires just_returned: is_held(*piece, *d, *in) ||
        (piece->data + piece->size == in->data && piece->size + in->size <= SIZE_MAX &&
         (d->mode == UNMUX_RAW ? in->size == 0
                               : d->mode == UNMUX_FRAMED &&
                                 d->remaining + piece->size <= UINT32_MAX));
    terminates \true;
    assigns *d, *in;
    ensures at_rest(*d);
    ensures *in == \old(*in) || (in->data == piece->data + taken && advanced(*in, \old(*in))); */
void unmux_put_back(unmux_decoder *d, unmux_input *in, const unmux_piece *piece, size_t taken);

/*@ terminates \true;
    assigns \nothing;
    ensures \result == UNMUX_OK <==>
        d->error == UNMUX_OK && (d->mode == UNMUX_RAW || d->seen_ == 0); */
unmux_error unmux_finish(const unmux_decoder *d);

/*@ terminates \true;
    assigns \nothing; */
const char *unmux_strerror(unmux_error error);

/*@ requires \valid(header + (0 .. 7));
    terminates \true;
    assigns header[0 .. 7]; */
void unmux_encode_header(uint8_t header[UNMUX_HEADER_SIZE], unmux_stream stream, uint32_t length);

#include "annotated.c"
