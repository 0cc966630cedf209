/* The contract of kernel/unmux_split.h, and of the two calls that it is proved against. */
#include "unmux_split.h"

/*@
predicate same_object(uint8_t *p, uint8_t *q) = p == q + (p - q);
predicate within(uint8_t *p, uint8_t *from, integer size) = same_object(p, from) && 0 <= p - from < size;

predicate is_output(unmux_output *o, unmux_input in) =
    \valid(o) && o->size <= o->capacity && \valid(o->data + (0 .. o->capacity - 1)) &&
    \separated(o->data + (0 .. o->capacity - 1), in.data + (0 .. in.size - 1)) &&
    \separated(o->data + (0 .. o->capacity - 1), &held[0 .. 15]);

predicate can_split(unmux_splitter s, unmux_input in) =
    in.size <= PTRDIFF_MAX && is_output(s.out, in) && is_output(s.err, in) &&
    (merged ? s.out == s.err
            : \separated(s.out, s.err) && \separated(s.out->data + (0 .. s.out->capacity - 1),
                                                     s.err->data + (0 .. s.err->capacity - 1)));

logic unmux_output *watched(unmux_splitter s) = on_stderr ? s.err : s.out;

// The spot may lie beyond the capacity, so that dropping what does not fit changes an outcome too.
predicate keeps_outcome{A, B}(unmux_output *o, integer f0, integer at0, integer f, integer at) =
    \at(same_object(spot, o->data) && spot - o->data >= 0, A) ==>
        \at(outcome(o->data + o->size, f0, at0), A) == \at(outcome(o->data + o->size, f, at), B);

// If the decoder is in a message, no call has taken any of it since it was at `at0`.
predicate left_alone(integer f0, integer at0, integer f, integer at) =
    f0 <= f && (!is_raw && wire(f) == UNMUX_DAEMON_ERROR ==> at == (f == f0 ? at0 : f + 8));
*/

/* memcpy. */
/*@ requires \valid(to + (0 .. size - 1)) && \valid_read(from + (0 .. size - 1));
    requires \separated(to + (0 .. size - 1), from + (0 .. size - 1));
    terminates \true;
    assigns to[0 .. size - 1];
    ensures within(spot, to, size) ==> *spot == \old(from[spot - to]); */
void copy_bytes(uint8_t *to, const uint8_t *from, size_t size);

/* Bookkeeping, and the only way for a split to move on. */
/*@ ghost
    /@ requires only_good_output: error_in(frame) == UNMUX_OK && wire(frame) <= UNMUX_STDERR;
       requires end_of(frame) <= INT64_MAX;
       terminates \true;
       assigns frame;
       ensures frame == end_of(\old(frame)); @/
    void pass_frame(void); */

/*@ requires at_rest(*d, frame) && continues(*in, *d) && can_split(*s, *in);
    terminates \true;
    assigns *d, *in, s->message, frame, s->out->size, s->err->size,
            s->out->data[0 .. s->out->capacity - 1], s->err->data[0 .. s->err->capacity - 1];
    ensures advanced(\old(*d), \old(*in), *d, *in);
    ensures \old(s->out->size) <= s->out->size <= s->out->capacity &&
            \old(s->err->size) <= s->err->size <= s->err->capacity;
    ensures right: \result != UNMUX_MESSAGE ==>
        keeps_outcome{Pre, Here}(watched(*s), \old(frame), \old(due(*d, frame)), frame, due(*d, frame));
    ensures message: \result == UNMUX_MESSAGE ==>
        s->message.stream == UNMUX_DAEMON_ERROR && just_gave(s->message, *d, *in, frame) &&
        keeps_outcome{Pre, Here}(watched(*s), \old(frame), \old(due(*d, frame)), frame, frame + 8) &&
        left_alone(\old(frame), \old(due(*d, frame)), frame, d->offset - s->message.size);
    ensures status: \result != UNMUX_MESSAGE ==>
        at_rest(*d, frame) && left_alone(\old(frame), \old(due(*d, frame)), frame, due(*d, frame)) &&
        (d->error != UNMUX_OK ? \result == UNMUX_FAILED :
         in->size == 0        ? \result == UNMUX_NEED_INPUT :
         \let o = !is_raw && wire(frame) == UNMUX_STDERR ? s->err : s->out;
             \result == UNMUX_BLOCKED && o->size == o->capacity); */
unmux_status unmux_split(unmux_decoder *d, unmux_input *in, unmux_splitter *s);

/*@ terminates \true;
    assigns \nothing; */
unmux_path unmux_fastest_path(void);
