/* The contract of kernel/unmux_drain.h. */
#include "unmux_drain.h"

enum answer { TOOK_ALL, PUSHED_BACK, GAVE_UP };

// The sink's own record, which with `frame` says what it must be offered next.
//@ ghost uint64_t position;
//@ ghost size_t offers_left;
//@ ghost enum answer answer;

/*@ logic integer taken_of(integer size, integer result) =
        result > SIZE_MAX / 2 ? 0 : \min(size, result); */

/* Stands for every sink: it may return anything. What it requires is what the drain is proved to
 * give it, and what it ensures is only bookkeeping. */
/*@ requires the_next_bytes: is_right(*piece, frame, position) && position + piece->size <= INT64_MAX;
    requires within_budget: offers_left > 0;
    requires not_after_a_refusal: answer == TOOK_ALL;
    terminates \true;
    assigns frame, position, offers_left, answer;
    ensures offers_left == \old(offers_left) - 1;
    ensures answer == (\result > SIZE_MAX / 2 ? GAVE_UP :
                       \result < piece->size ? PUSHED_BACK : TOOK_ALL);
    ensures \let taken = taken_of(piece->size, \result);
        piece->last && taken == piece->size
            ? frame == end_of(\old(frame)) && position == frame + 8
            : frame == \old(frame) && position == \old(position) + taken; */
size_t any_sink(void *context, const unmux_piece *piece);

/*@ requires at_rest(*d, frame) && continues(*in, *d) && position == due(*d, frame);
    requires budget == \null || \valid(budget);
    requires offers_left == (budget == \null ? SIZE_MAX : budget->frames);
    requires answer == TOOK_ALL;
    terminates \true;
    assigns *d, *in, *budget, frame, position, offers_left, answer;
    ensures at_rest(*d, frame);
    ensures nothing_lost_or_repeated: position == due(*d, frame);
    ensures advanced(\old(*d), \old(*in), *d, *in);
    ensures charged: budget != \null ==> budget->frames == offers_left &&
        budget->bytes == \old(budget->bytes) - (\old(in->size) - in->size);
    ensures status: \result == (d->error != UNMUX_OK || answer == GAVE_UP ? UNMUX_FAILED :
                                answer == PUSHED_BACK ? UNMUX_BLOCKED :
                                in->size > 0 ? UNMUX_YIELDED : UNMUX_NEED_INPUT);
    ensures yields_only_when_spent: \result == UNMUX_YIELDED ==>
        offers_left == 0 || (budget != \null && budget->bytes == 0); */
unmux_status unmux_drain(unmux_decoder *d, unmux_input *in, unmux_budget *budget, unmux_sink *sink,
                         void *context);
