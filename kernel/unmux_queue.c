/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors
 *
 * A round robin with a fast lane.
 *
 * A *visit* is one call of the serve function. A *slice* is a run of visits to one connection.
 * Every queued connection waits in two places at once:
 *
 *   the round  gives slices in strict rotation, so everyone gets a fair share;
 *   the lane   gives a short slice out of turn to the connection with the lowest *rank*. It may
 *              interrupt the round's slice between any two visits.
 *
 * Rank is how much of the loop a connection has used lately, plus a little for the time since it
 * woke. So it is low for a quiet connection, and high for a steady stream or a backlog. The lane
 * pays for its slices with *credit*, which only the round's work earns.
 *
 * The file has three jobs, and visit() joins them:
 *   1. choosing who is next, in choose_slice();
 *   2. sizing the visit, in budget_for();
 *   3. pricing a slow output, in output_price().
 */
#include "unmux_queue.h"

/* Work is measured in 65,536ths of a turn, whether turns are timed or counted. */
#define TURN ((uint64_t)1 << 16)

/* The most work that a visit or a wait for the output counts as, even if the clock jumps. */
#define MAX_WORK (512 * TURN)

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t clamp(uint64_t value, uint64_t low, uint64_t high)
{
    return least(most(value, low), high);
}

static uint64_t minus_or_zero(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return a / b + (a % b > 0);
}

/* ---- 1. Who is next: rank ---- */

#define MEMORY (12000 * TURN) /* "lately" is about this long */
#define WAIT_DIVISOR 32

/* These limits are too high to affect who goes first. They keep products within 64 bits. */
#define MAX_USE (2048 * TURN)
#define MAX_FADE_TIME (20 * MEMORY)

/* Waiting counts *against* a connection, because only a backlog, or one of a crowd, stays queued
 * for long. Those have the round. */
static uint64_t rank_for_waiting(const unmux_queue *q, const unmux_node *node)
{
    return (q->charged_ - node->woke_at_) / WAIT_DIVISOR;
}

/* Lower goes first. */
static uint64_t rank(const unmux_queue *q, const unmux_node *node)
{
    return most(node->use_, node->use_floor_) + rank_for_waiting(q, node);
}

/* Shrinks the node's use for the time that has passed since it last did. */
static void fade_use(const unmux_queue *q, unmux_node *node)
{
    const uint64_t now = q->charged_ + q->idle_;
    const uint64_t passed = least(now - node->faded_at_, MAX_FADE_TIME);

    node->use_ = least(node->use_, MAX_USE) * MEMORY / (MEMORY + passed);
    node->faded_at_ = now;
}

/* ---- 1. Who is next: the round, a circular list ---- */

static bool is_queued(const unmux_node *node)
{
    return node->next_ != NULL;
}

/* Adds the node at the back. */
static void join_round(unmux_queue *q, unmux_node *node)
{
    if (!q->first_) {
        q->first_ = node;
        node->prev_ = node;
    }
    node->next_ = q->first_;
    node->prev_ = q->first_->prev_;
    node->prev_->next_ = node;
    node->next_->prev_ = node;
    q->queued_count_++;
    q->backlog_count_ += node->has_backlog_;
}

static void leave_round(unmux_queue *q, unmux_node *node)
{
    if (q->first_ == node)
        q->first_ = node->next_ == node ? NULL : node->next_;
    node->prev_->next_ = node->next_;
    node->next_->prev_ = node->prev_;
    node->next_ = NULL;
    q->queued_count_--;
    q->backlog_count_ -= node->has_backlog_;
}

/* ---- 1. Who is next: the lane, a skew heap ----
 *
 * It holds every queued node that is not in a slice. Their use does not change meanwhile, and
 * waiting raises all their ranks alike, so the heap stays in order. */

/* Merges two heaps, and hangs the result at `link`, which belongs to `parent`. */
static void merge_heaps(const unmux_queue *q, unmux_node *parent, unmux_node **link, unmux_node *a,
                        unmux_node *b)
{
    while (a && b) {
        const bool a_is_lower = rank(q, a) < rank(q, b);
        unmux_node *top = a_is_lower ? a : b;

        *link = top;
        top->parent_ = parent;

        /* Its right side merges with the other heap, and becomes its left. Changing sides at
         * every step is what keeps the paths short. */
        b = a_is_lower ? b : a;
        a = top->right_;
        top->right_ = top->left_;
        parent = top;
        link = &top->left_;
    }
    *link = a ? a : b;
    if (*link)
        (*link)->parent_ = parent;
}

static void join_lane(unmux_queue *q, unmux_node *node)
{
    node->left_ = NULL;
    node->right_ = NULL;
    merge_heaps(q, NULL, &q->lowest_, q->lowest_, node);
}

static void leave_lane(unmux_queue *q, unmux_node *node)
{
    unmux_node *parent = node->parent_;
    unmux_node **link = &q->lowest_;

    if (parent)
        link = parent->left_ == node ? &parent->left_ : &parent->right_;
    merge_heaps(q, parent, link, node->left_, node->right_);
}

/* ---- 1. Who is next: the choice ---- */

#define MAX_CREDIT (1024 * TURN)
#define WORK_PER_CREDIT 7 /* so while the queue stays busy, the lane has an eighth of the loop */

#define SHORT_SLICE (4 * TURN)
#define LONG_SLICE (64 * TURN)

/* A round allows a short slice for each queued connection, and light ones use little of theirs. So
 * those with a backlog share it all, which lets one heavy stream keep up among many light ones. */
static uint64_t round_slice_work(const unmux_queue *q, const unmux_node *node)
{
    if (!node->has_backlog_)
        return SHORT_SLICE;
    return least(SHORT_SLICE * q->queued_count_ / q->backlog_count_, LONG_SLICE);
}

/* A target of 0 ends a slice after one visit. One that has never been served gets only that, so a
 * crowd of new connections costs little to try. */
static uint64_t lane_slice_work(const unmux_node *node)
{
    return node->sample_work_ > 0 ? TURN : 0;
}

static void begin_slice(unmux_queue *q, unmux_slice_ *slice, unmux_node *node, uint64_t work)
{
    leave_lane(q, node);
    slice->node = node;
    slice->target_work = work;
    slice->work = 0;
    slice->bytes = 0;
    slice->bytes_left = 0;
}

/* The lane's first must rank below the one that it would interrupt. Its rank is also the credit
 * that it must leave in reserve, so heavy connections cannot spend what lighter ones will need. */
static bool lane_goes_first(const unmux_queue *q)
{
    if (!q->lowest_)
        return false;

    const uint64_t lowest_rank = rank(q, q->lowest_);
    const uint64_t credit = minus_or_zero(MAX_CREDIT, q->lane_debt_);

    return lowest_rank < rank(q, q->round_.node) && lowest_rank < credit;
}

/* Returns the slice that has the next visit. Somebody must be queued. */
static unmux_slice_ *choose_slice(unmux_queue *q)
{
    if (q->lane_.node) /* nothing interrupts the lane */
        return &q->lane_;
    if (!q->round_.node)
        begin_slice(q, &q->round_, q->first_, round_slice_work(q, q->first_));
    if (!lane_goes_first(q))
        return &q->round_;
    begin_slice(q, &q->lane_, q->lowest_, lane_slice_work(q->lowest_));
    return &q->lane_;
}

/* ---- 1. Who is next: the end of a slice ---- */

#define SURCHARGE_FACTOR 6
#define BUSY_USE (96 * TURN)
#define FULL_SOCKET_BYTES 49152
#define FULL_SOCKET_USE (16 * TURN)

/* What must be added to a slice's work to make it SURCHARGE_FACTOR times as much, up to `limit`. */
static uint64_t surcharge(const unmux_slice_ *slice, uint64_t limit)
{
    return minus_or_zero(least(SURCHARGE_FACTOR * slice->work, limit), slice->work);
}

/* A connection that runs dry is not always quiet, so it may pay more than its work. A slice of less
 * work than `worthwhile` is too short to repay a wake-up and a read. */
static void surcharge_for_running_dry(unmux_queue *q, const unmux_slice_ *slice,
                                      uint64_t worthwhile)
{
    unmux_node *node = slice->node;
    const uint64_t waiting = rank_for_waiting(q, node);

    /* A steady stream should rank above an occasional long message. So lines count extra if they
     * came a few at a time: if the slice was short, or they gathered during a long wait. */
    node->use_ += surcharge(slice, worthwhile + waiting);

    /* In the lane a steady stream is read a line at a time, which wastes the loop. So short slices
     * there cost extra credit, and much more for a connection that is plainly busy. */
    if (slice == &q->lane_)
        q->lane_debt_ += surcharge(slice, node->use_ > BUSY_USE ? worthwhile : worthwhile / 8);

    /* A backlog may empty its socket before the sender can refill it. However little work that
     * took, it should keep the rank of a backlog. */
    if (slice->bytes >= FULL_SOCKET_BYTES)
        node->use_ += FULL_SOCKET_USE + waiting;
}

/* The least use by which a connection with a backlog is ranked. It is more than a quiet one has, so
 * a crowd of new backlogs drops behind the quiet after one slice each. */
#define BACKLOG_USE (16 * TURN)

/* The connection leaves the queue. If it had a backlog, it keeps a floor under its use while it
 * sleeps. Otherwise a crowd that bursts once a minute would wake with the lowest ranks of all. */
static void end_slice_dry(unmux_queue *q, unmux_slice_ *slice, uint64_t worthwhile)
{
    unmux_node *node = slice->node;

    surcharge_for_running_dry(q, slice, worthwhile);
    leave_round(q, node);
    node->use_floor_ = node->has_backlog_ ? least(node->use_, BACKLOG_USE) : 0;
    node->has_backlog_ = false;
    slice->node = NULL;
}

/* The connection waits again. A slice in the lane does not cost it its place in the round. */
static void end_slice_unfinished(unmux_queue *q, unmux_slice_ *slice)
{
    unmux_node *node = slice->node;

    if (!node->has_backlog_)
        q->backlog_count_++;
    node->has_backlog_ = true;
    node->use_floor_ = BACKLOG_USE;
    if (slice == &q->round_) {
        leave_round(q, node);
        join_round(q, node);
    }
    join_lane(q, node);
    slice->node = NULL;
}

/* ---- 2. The size of a visit ----
 *
 * Nothing can interrupt a visit, so its frames keep it short. Its bytes limit what the host reads.
 * They come from the slice's *allowance*, which is what the slice should be able to drain, so that
 * a connection holds no buffer while it waits. Both are estimated from a sample of its last visits.
 */

#define VISIT_WORK (TURN / 3)
#define SAMPLE_WORK (2 * TURN)
#define FIRST_FRAMES 4 /* of a visit with no sample to go by */
#define MAX_FRAMES 128 /* in case frames have become far costlier than the sample says */
#define SMALL_READ 2048

/* How much of `amount`, a count in the node's sample, would be done in `work`. */
static uint32_t estimate(const unmux_node *node, uint32_t amount, uint64_t work)
{
    const uint64_t whole = most(node->sample_work_, 1);

    return (uint32_t)least((amount * work + whole / 2) / whole, INT32_MAX);
}

static uint64_t bytes_for(const unmux_node *node, uint64_t work)
{
    return most(estimate(node, node->sample_bytes_, work), SMALL_READ);
}

static void renew_allowance(unmux_slice_ *slice)
{
    const unmux_node *node = slice->node;
    const uint64_t work_left = minus_or_zero(slice->target_work, slice->work);

    /* A sink may have a price for each call. To aim near that would cut frames into crumbs. */
    const uint64_t wanted = work_left + 4 * (uint64_t)node->overhead_;

    /* A small sample can mislead, as when it ends before the sink has had a whole line. */
    const uint64_t trusted = 4 * (uint64_t)node->sample_work_;

    slice->bytes_left = bytes_for(node, least(wanted, trusted));

    /* The estimate may be wrong. To leave the host's buffer empty the slice may run over, unless
     * what would be left is no more than a small read. */
    slice->max_work = slice->bytes_left > SMALL_READ ? 2 * slice->target_work : slice->target_work;
}

static unmux_budget budget_for(unmux_slice_ *slice)
{
    const unmux_node *node = slice->node;

    if (node->sample_work_ == 0)
        return (unmux_budget){SMALL_READ, FIRST_FRAMES};
    if (slice->bytes_left == 0)
        renew_allowance(slice);

    const uint64_t work = VISIT_WORK + node->overhead_;
    const uint64_t frames = clamp(estimate(node, node->sample_frames_, work), 1, MAX_FRAMES);

    /* Large reads are efficient, so a visit may read for the visits after it too. But if its frames
     * are few, one may be huge, and then only the bytes end the visit. So it reads less far ahead.
     */
    const uint64_t visits_to_read_for = frames + 2;
    const uint64_t bytes = bytes_for(node, visits_to_read_for * work);

    return (unmux_budget){(size_t)least(bytes, slice->bytes_left), (size_t)frames};
}

/* Adds a visit to the sample, which shrinks first to make room. */
static void learn_costs(unmux_node *node, unmux_budget used, uint64_t work)
{
    const uint64_t kept = least(node->sample_work_, minus_or_zero(SAMPLE_WORK, work));
    const bool was_smallest_visit = used.frames == 1 && used.bytes <= SMALL_READ;

    node->sample_bytes_ = estimate(node, node->sample_bytes_, kept) + (uint32_t)used.bytes;
    node->sample_frames_ = estimate(node, node->sample_frames_, kept) + (uint32_t)used.frames;
    node->sample_work_ = (uint32_t)(kept + work);
    if (was_smallest_visit || work < node->overhead_)
        node->overhead_ = (uint32_t)work;
}

static void advance_slice(unmux_slice_ *slice, unmux_budget used, uint64_t work)
{
    slice->work += work;
    slice->bytes += used.bytes;
    slice->bytes_left = minus_or_zero(slice->bytes_left, used.bytes);
}

/* A slice prefers to end as its allowance does, when the host's buffer is empty. */
static bool slice_is_over(const unmux_slice_ *slice)
{
    const uint64_t nearly_all = slice->target_work - slice->target_work / 8;

    return slice->work >= (slice->bytes_left == 0 ? nearly_all : slice->max_work);
}

/* ---- 3. The price of a slow output ----
 *
 * When all connections share an output that keeps filling, room in it is what is scarce, and not
 * time. So the host's wait for room counts as work, divided among the bytes that fill that room. */

static void note_wait_for_output(unmux_queue *q, uint64_t wait)
{
    q->output_wait_ = clamp(wait, TURN, MAX_WORK);
    q->output_room_ = q->output_used_;
    q->output_used_ = 0;
}

/* Counts bytes into the output, and returns their price as work. */
static uint64_t output_price(unmux_queue *q, uint64_t bytes)
{
    q->output_used_ += bytes;
    if (q->output_used_ >= 2 * q->output_room_) /* it has stopped filling, or never did */
        return 0;
    return least(bytes * q->output_wait_ / q->output_room_, MAX_WORK);
}

/* ---- Turns ---- */

#define MAX_DURATION 1000000000U /* nanoseconds */

/* More than any real sink does in a nanosecond. These end a timed turn if the clock does not. */
#define MAX_BYTES_PER_NS 32
#define MIN_NS_PER_FRAME 2

typedef struct turn {
    unmux_serve *serve;
    unmux_clock *now;  /* null for a counted turn */
    uint64_t duration; /* nanoseconds; 0 in a counted turn */
    unmux_budget budget;
    unmux_budget left; /* of that budget */
} turn;

/* Reads the clock, and returns the time since it was last read, as work of at most `limit`. */
static uint64_t read_clock(unmux_queue *q, const turn *t, uint64_t limit)
{
    if (!t->now)
        return 0;

    const uint64_t reading = t->now();
    const uint64_t passed = least(reading - q->clock_, limit / TURN * t->duration);

    q->clock_ = reading;
    return passed * TURN / t->duration;
}

/* A turn, but no more than the default one: a wake-up costs the same however long turns are. */
static uint64_t worthwhile_work(const turn *t)
{
    return TURN * UNMUX_TURN_NS / most(t->duration, UNMUX_TURN_NS);
}

/* Takes what a visit used from the turn's budget, and returns that part of it as work. */
static uint64_t spend_budget(turn *t, unmux_budget used)
{
    t->left.bytes -= used.bytes;
    t->left.frames -= used.frames;
    return most(divide_up(used.bytes * TURN, t->budget.bytes),
                divide_up(used.frames * TURN, t->budget.frames));
}

/* Calls the serve function, and returns whether the connection has more. Afterwards the slice's
 * node is null if that was removed, and it may have been freed. */
static bool call_serve(unmux_queue *q, const turn *t, unmux_slice_ *slice, unmux_budget *used)
{
    const unmux_budget wanted = budget_for(slice);
    const unmux_budget given = {(size_t)least(wanted.bytes, t->left.bytes),
                                (size_t)least(wanted.frames, t->left.frames)};
    unmux_budget left = given;

    q->serving_ = (uintptr_t)slice->node;
    q->serving_slice_ = slice;
    q->woken_again_ = false;
    const unmux_status status = t->serve(slice->node->context, &left);
    q->serving_ = 0;

    used->bytes = (size_t)minus_or_zero(given.bytes, left.bytes);
    used->frames = (size_t)most(minus_or_zero(given.frames, left.frames), 1);
    return status == UNMUX_YIELDED || q->woken_again_;
}

static void visit(unmux_queue *q, turn *t)
{
    unmux_slice_ *slice = choose_slice(q);
    const uint64_t use_before = slice->node->use_; /* the serve function may free the node */
    unmux_budget used;
    const bool has_more = call_serve(q, t, slice, &used);

    /* A visit's work is the most that any measure makes it. */
    const uint64_t timed = read_clock(q, t, MAX_WORK);
    const uint64_t counted = most(spend_budget(t, used), output_price(q, used.bytes));
    const uint64_t measured = most(timed, counted);

    /* One long visit may be a pause of the whole process, so time alone can do little more than
     * double a connection's use. If its visits really are that long, they soon count in full. */
    const uint64_t charge = most(least(timed, use_before + TURN), counted);

    q->charged_ += charge;
    if (slice == &q->lane_)
        q->lane_debt_ += charge;
    else
        q->lane_debt_ = minus_or_zero(q->lane_debt_, divide_up(charge, WORK_PER_CREDIT));
    if (!slice->node)
        return;

    fade_use(q, slice->node);
    slice->node->use_ += charge;
    learn_costs(slice->node, used, measured);
    advance_slice(slice, used, measured);
    if (!has_more)
        end_slice_dry(q, slice, worthwhile_work(t));
    else if (slice_is_over(slice))
        end_slice_unfinished(q, slice);
}

/* The time between two turns is a wait for a full output, or idleness, or just a poll. Waking
 * reads no clock, so those who ended the idleness are forgiven for it only at their first visit. */
static void begin_turn(unmux_queue *q, const turn *t)
{
    const uint64_t gap = read_clock(q, t, MAX_FADE_TIME);

    if (q->was_full_)
        note_wait_for_output(q, gap);
    if (q->was_empty_) {
        q->idle_ += t->now ? gap : TURN;
        q->lane_debt_ = 0; /* nobody whom the lane overtook is still waiting */
    }
    q->turn_ended_ = false;
}

static bool take_turn(unmux_queue *q, turn *t)
{
    begin_turn(q, t);

    const uint64_t start = q->clock_;

    while (unmux_queue_pending(q) && !q->turn_ended_ && t->left.bytes > 0 && t->left.frames > 0) {
        visit(q, t);
        if (t->now && q->clock_ - start >= t->duration)
            break;
    }
    q->was_empty_ = !unmux_queue_pending(q);
    q->was_full_ = q->turn_ended_ && !q->was_empty_;
    return !q->was_empty_;
}

/* ---- The public calls ---- */

void unmux_queue_wake(unmux_queue *q, unmux_node *node)
{
    /* The one being served may have been freed, and a new connection may have its address. */
    if ((uintptr_t)node == q->serving_ && !node->was_woken_)
        q->serving_ = 0;

    if ((uintptr_t)node == q->serving_) {
        /* If it has removed itself, it gets its slice back, and so still pays for this visit. */
        if (!is_queued(node))
            join_round(q, node);
        q->serving_slice_->node = node;
        q->woken_again_ = true;
    } else if (!is_queued(node)) {
        node->was_woken_ = true;
        node->woke_at_ = q->charged_;
        fade_use(q, node);
        join_round(q, node);
        join_lane(q, node);
    }
}

void unmux_queue_remove(unmux_queue *q, unmux_node *node)
{
    if (!is_queued(node))
        return;
    leave_round(q, node);
    if (!unmux_queue_pending(q))
        q->was_empty_ = true;
    if (node == q->round_.node)
        q->round_.node = NULL;
    else if (node == q->lane_.node)
        q->lane_.node = NULL;
    else
        leave_lane(q, node);
}

bool unmux_queue_pending(const unmux_queue *q)
{
    return q->first_ != NULL;
}

bool unmux_queue_turn_for(unmux_queue *q, uint64_t duration, unmux_clock *now, unmux_serve *serve)
{
    const uint64_t ns = duration > 0 ? least(duration, MAX_DURATION) : UNMUX_TURN_NS;
    const unmux_budget budget = {(size_t)least(ns * MAX_BYTES_PER_NS, SIZE_MAX),
                                 (size_t)divide_up(ns, MIN_NS_PER_FRAME)};
    turn t = {serve, now, ns, budget, budget};

    return take_turn(q, &t);
}

bool unmux_queue_turn(unmux_queue *q, unmux_budget budget, unmux_serve *serve)
{
    if (budget.bytes == 0)
        budget.bytes = UNMUX_TURN_BYTES;
    if (budget.frames == 0)
        budget.frames = UNMUX_TURN_FRAMES;

    turn t = {serve, NULL, 0, budget, budget};

    return take_turn(q, &t);
}

void unmux_queue_end_turn(unmux_queue *q)
{
    q->turn_ended_ = true;
}
