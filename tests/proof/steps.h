/* The contracts of kernel/unmux.c's static functions. */

/*@
predicate fits_below(integer low, integer high) =
    (low < 0x100 && high % 0x100 == 0) || (low < 0x10000 && high % 0x10000 == 0) ||
    (low < 0x1000000 && high % 0x1000000 == 0);

// WP reasons in integers, and knows too little of bits. bits.smt2 proves these in bit vectors.
axiomatic Bits {
    axiom or_adds: \forall uint32_t x, y; fits_below(x, y) || fits_below(y, x) ==> (x | y) == x + y;
    axiom and_masks: \forall size_t x, y;
        \min(x, y) == 0 || \max(x, y) == SIZE_MAX ==> (x & y) == \min(x, y);
    axiom not_subtracts: \forall size_t x; ~x == -1 - x;
    axiom left_8: \forall uint32_t x; x << 8 == x * 0x100;
    axiom left_16: \forall uint32_t x; x << 16 == x * 0x10000;
    axiom left_24: \forall uint32_t x; x << 24 == x * 0x1000000;
    axiom right_1: \forall uint32_t x; (x >> 1) * 2 == x - x % 2;
    axiom right_8: \forall uint32_t x; (x >> 8) * 0x100 == x - x % 0x100;
    axiom right_16: \forall uint32_t x; (x >> 16) * 0x10000 == x - x % 0x10000;
    axiom right_24: \forall uint32_t x; (x >> 24) * 0x1000000 == x - x % 0x1000000;
}
*/

/*@ requires size <= in->size && d->offset + size <= UINT64_MAX;
    terminates \true;
    assigns in->data, in->size, d->offset;
    ensures in->size == \old(in->size) - size && in->data == \old(in->data) + size &&
            d->offset == \old(d->offset) + size; */
static void advance(unmux_decoder *d, unmux_input *in, size_t size);

/*@ terminates \true;
    assigns \nothing;
    ensures \result == big_endian(d->length_[0], d->length_[1], d->length_[2], d->length_[3]); */
static uint32_t gathered_length(const unmux_decoder *d);

/*@ terminates \true;
    assigns \nothing;
    ensures \result <==> 0 < d->max_frame < length; */
static bool too_long(const unmux_decoder *d, uint32_t length);

/*@ requires d->seen_ <= d->offset;
    terminates \true;
    assigns d->error, d->offset;
    ensures d->error == error && d->offset == \old(d->offset) - d->seen_; */
static void fail(unmux_decoder *d, unmux_error error);

/*@ requires follows(*d, frame) && continues(*in, *d);
    requires d->seen_ < 8 && d->mode != UNMUX_RAW && d->error == UNMUX_OK && in->size > 0;
    terminates \true;
    assigns *d, *in;
    ensures still_follows: follows(*d, frame);
    ensures advanced(\old(*d), \old(*in), *d, *in);
    ensures (in->size == \old(in->size) - 1 && d->seen_ == \old(d->seen_) + 1) ||
            (in->size == \old(in->size) && d->seen_ == \old(d->seen_) &&
             (d->mode == UNMUX_RAW || d->error != UNMUX_OK)); */
static void read_header_byte(unmux_decoder *d, unmux_input *in);

/*@ requires follows(*d, frame) && continues(*in, *d) && d->mode == UNMUX_RAW;
    terminates \true;
    assigns *d, *in, *piece;
    ensures right: next(\result != 0, *piece, \old(*d), \old(*in), *d, *in, frame); */
static bool next_raw(unmux_decoder *d, unmux_input *in, unmux_piece *piece);

/*@ requires follows(*d, frame) && continues(*in, *d) && d->seen_ >= 8 && d->error == UNMUX_OK;
    requires d->remaining > 0 || d->seen_ == 8;
    terminates \true;
    assigns *d, *in, *piece;
    ensures right: next(\result != 0, *piece, \old(*d), \old(*in), *d, *in, frame); */
static bool next_payload(unmux_decoder *d, unmux_input *in, unmux_piece *piece);

/*@ requires at_rest(*d, frame) && continues(*in, *d);
    terminates \true;
    assigns *d, *in, *piece;
    ensures right: next(\result != 0, *piece, \old(*d), \old(*in), *d, *in, frame); */
static bool next_any(unmux_decoder *d, unmux_input *in, unmux_piece *piece);
