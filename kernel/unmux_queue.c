/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_queue.h"

/* Circular lists, from the highest to the lowest. Only the head of each can be in a stay. */
enum {
    WOKEN,
    FRESH,
    YOUNG,
    BACKLOG
};

#define TURN ((uint64_t)1 << 16) /* costs are in parts of a turn, whether timed or counted */
#define LOOK 4U                  /* frames, and steps of a quarter of its bytes */
#define LOOK_BYTES 2048U
#define MOST_FRAMES 128U
#define YOUTH (512 * TURN) /* also a list's head start, and the most that a visit is charged */
#define ALONE 64U          /* youth passes this much slower while only one is young */
#define SECOND 1000000000U

typedef struct turn {
    unmux_budget budget, left;
    unmux_clock *now; /* null if only the counts measure it */
    uint64_t duration;
} turn;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t parts(uint64_t amount, uint64_t size)
{
    return amount / size + (amount % size > 0);
}

/* amount * times / per, to the nearest. */
static uint32_t scale(uint32_t amount, uint64_t times, uint64_t per)
{
    return (uint32_t)least((amount * times + per / 2) / per, INT32_MAX);
}

static void append(unmux_queue *q, unsigned list, unmux_node *node)
{
    if (!q->lists_[list])
        q->lists_[list] = node->prev_ = node;
    node->next_ = q->lists_[list];
    node->prev_ = node->next_->prev_;
    node->prev_->next_ = node;
    node->next_->prev_ = node;
}

static void detach(unmux_queue *q, unmux_node *node)
{
    for (unsigned list = WOKEN; list <= BACKLOG; list++)
        if (q->lists_[list] == node)
            q->lists_[list] = node->next_ == node ? NULL : node->next_;
    node->prev_->next_ = node->next_;
    node->next_->prev_ = node->prev_;
    node->next_ = NULL;
}

static unsigned lowest(const unmux_queue *q)
{
    unsigned list = BACKLOG;

    while (list > WOKEN && !q->lists_[list])
        list--;
    return list;
}

void unmux_queue_wake(unmux_queue *q, unmux_node *node)
{
    if ((uintptr_t)node == q->serving_ && !node->prev_)
        q->serving_ = 0; /* it was never queued: a new connection has the old one's memory */
    if ((uintptr_t)node == q->serving_) {
        if (q->removed_) { /* it returns to its place, and pays for the visit */
            append(q, q->list_, node);
            q->lists_[q->list_] = node;
        }
        q->removed_ = false;
        q->again_ = true;
    }
    if (node->next_)
        return;
    /* One that last needed more than a look probably will again, and would delay the quiet ones. */
    append(q, node->looked_ > LOOK ? FRESH : WOKEN, node);
    node->grown_ = q->age_ + YOUTH;
    node->allowance_ = node->stayed_ = node->looked_ = 0;
}

void unmux_queue_remove(unmux_queue *q, unmux_node *node)
{
    if ((uintptr_t)node == q->serving_)
        q->removed_ = true;
    if (node->next_)
        detach(q, node);
}

bool unmux_queue_pending(const unmux_queue *q)
{
    return q->lists_[lowest(q)] != NULL;
}

void unmux_queue_end_turn(unmux_queue *q)
{
    q->ended_ = true;
}

/* The one rule between lists: the highest goes first, unless it has used up its head start over
 * those below it. Then it keeps pace with them. */
static unsigned choose(const unmux_queue *q, unsigned last)
{
    unsigned list = WOKEN;

    while (list < last && (!q->lists_[list] || q->leads_[list] >= YOUTH))
        list++;
    return list;
}

static void charge(unmux_queue *q, unsigned list, unsigned last, uint64_t cost)
{
    const unmux_node *young = q->lists_[YOUNG];

    for (unsigned above = WOKEN; above < list; above++)
        q->leads_[above] -= least(q->leads_[above], cost);
    if (list < last)
        q->leads_[list] += cost;
    q->age_ += young && young->next_ != young && q->age_ < young->grown_ ? cost : cost / ALONE;
}

/* The head of a list keeps its place for a stay. Neither the first nor the last of a crowd should
 * wait for all of it, so the lists of short stays are served from both ends. */
static unmux_node *head(unmux_queue *q, unsigned list)
{
    if (list < YOUNG && q->lists_[list]->stayed_ == 0 && q->stays_[list]++ % 2)
        q->lists_[list] = q->lists_[list]->prev_;
    return q->lists_[list];
}

/* A stay reads only an allowance that it should drain, and may take twice its time to drain it, so
 * that it holds no buffer afterwards. Frames bound each visit, which lets the reads be large; but
 * where one frame is a visit's work, bytes must. */
static unmux_budget grant_for(unmux_node *node, unsigned list, uint64_t stay)
{
    if (list == WOKEN)
        return (unmux_budget){(LOOK - node->looked_) * (LOOK_BYTES / LOOK), LOOK - node->looked_};

    /* A sink may charge by the call. Aiming bytes too near its price would cut frames to crumbs. */
    const uint64_t aim = TURN / 4 + node->floor_, wide = TURN / 4 + 4 * (uint64_t)node->floor_;
    const uint64_t frames = least(most(scale(node->frames_, aim, node->span_), 1), MOST_FRAMES);
    const uint64_t bytes = most(scale(node->bytes_, frames * wide, node->span_), LOOK_BYTES);

    if (node->allowance_ == 0) {
        const uint64_t rest = most(stay - least(node->stayed_, stay), wide);

        node->allowance_ = (uint32_t)most(scale(node->bytes_, rest, node->span_), LOOK_BYTES);
        node->limit_ = (uint32_t)(node->allowance_ > LOOK_BYTES ? 2 * stay : stay);
    }
    return (unmux_budget){(size_t)least(bytes, node->allowance_), (size_t)frames};
}

/* Keeps the bytes and frames of the last two turns of work. floor_ is the cost that no smaller
 * visit would save, such as that of one call to the sink. */
static void learn(unmux_node *node, unmux_budget used, uint64_t cost)
{
    const uint64_t kept = least(node->span_, 2 * TURN - least(cost, 2 * TURN));
    const uint64_t steps = most(used.frames, parts(used.bytes, LOOK_BYTES / LOOK));

    node->bytes_ = scale(node->bytes_, kept, most(node->span_, 1)) + (uint32_t)used.bytes;
    node->frames_ = scale(node->frames_, kept, most(node->span_, 1)) + (uint32_t)used.frames;
    node->span_ = (uint32_t)(kept + cost);
    if (cost < node->floor_ || (used.frames == 1 && used.bytes <= LOOK_BYTES))
        node->floor_ = (uint32_t)cost;
    node->looked_ = (uint32_t)least(node->looked_ + steps, LOOK + 1);
    node->allowance_ -= (uint32_t)least(node->allowance_, used.bytes);
    node->stayed_ += (uint32_t)cost;
}

static bool is_over(const unmux_node *node, unsigned list, uint64_t stay)
{
    if (list == WOKEN)
        return node->looked_ >= LOOK || node->stayed_ >= stay;
    return node->stayed_ >= (node->allowance_ > 0 ? node->limit_ : stay - stay / 4);
}

static uint64_t cost_of(const turn *t, uint64_t ns)
{
    return least(ns, YOUTH / TURN * t->duration) * TURN / t->duration;
}

/* Charges a visit to the turn, and returns its cost: the most that any measure makes it. While an
 * output keeps filling, each byte costs its part of the last wait for room. */
static uint64_t spend(unmux_queue *q, turn *t, unmux_budget used)
{
    const uint64_t before = q->time_;
    const uint64_t counted = most(parts(used.bytes * TURN, t->budget.bytes),
                                  parts(used.frames * TURN, t->budget.frames));

    q->time_ = t->now ? t->now() : 0;
    q->taken_ += used.bytes;
    t->left.bytes -= used.bytes;
    t->left.frames -= used.frames;
    return most(most(cost_of(t, q->time_ - before), counted),
                q->taken_ < 2 * q->room_ ? least(used.bytes * q->wait_ / q->room_, YOUTH) : 0);
}

static void visit(unmux_queue *q, turn *t, unmux_serve *serve)
{
    const unsigned last = lowest(q), list = choose(q, last);
    const uint64_t stay = list == FRESH ? TURN / 4 : list == BACKLOG && t->now ? 4 * TURN : TURN;
    unmux_node *node = head(q, list);
    const unmux_budget wanted = grant_for(node, list, stay);
    const unmux_budget grant = {(size_t)least(wanted.bytes, t->left.bytes),
                                (size_t)least(wanted.frames, t->left.frames)};
    unmux_budget left = grant;

    q->serving_ = (uintptr_t)node; /* not a pointer, since the node may be freed */
    q->list_ = list;
    q->removed_ = q->again_ = false;
    const bool more = serve(node->context, &left) == UNMUX_YIELDED || q->again_;
    q->serving_ = 0;

    const unmux_budget used = {left.bytes < grant.bytes ? grant.bytes - left.bytes : 0,
                               left.frames < grant.frames ? grant.frames - left.frames : 1};
    const uint64_t cost = spend(q, t, used);

    charge(q, list, last, cost);
    if (q->removed_)
        return;
    learn(node, used, cost);
    if (more && !is_over(node, list, stay))
        return;
    detach(q, node);
    node->allowance_ = node->stayed_ = 0;
    if (more)
        append(q, list == WOKEN ? FRESH : q->age_ < node->grown_ ? YOUNG : BACKLOG, node);
}

static bool take_turn(unmux_queue *q, turn t, unmux_serve *serve)
{
    const uint64_t start = t.now ? t.now() : 0;

    if (q->filled_) {
        q->wait_ = most(cost_of(&t, start - q->time_), TURN);
        q->room_ = q->taken_;
        q->taken_ = 0;
    }
    q->time_ = start;
    q->ended_ = false;
    while (unmux_queue_pending(q) && !q->ended_ && t.left.bytes > 0 && t.left.frames > 0 &&
           q->time_ - start < t.duration)
        visit(q, &t, serve);
    q->filled_ = q->ended_ && unmux_queue_pending(q);
    return unmux_queue_pending(q);
}

bool unmux_queue_turn_for(unmux_queue *q, uint64_t duration, unmux_clock *now, unmux_serve *serve)
{
    const uint64_t ns = duration > 0 ? least(duration, SECOND) : UNMUX_TURN_NS;
    /* More than a real sink can do in the time. It ends the turn if the clock does not. */
    const unmux_budget budget = {(size_t)least(32 * ns, SIZE_MAX), (size_t)parts(ns, 2)};

    return take_turn(q, (turn){budget, budget, now, ns}, serve);
}

bool unmux_queue_turn(unmux_queue *q, unmux_budget budget, unmux_serve *serve)
{
    budget.bytes = budget.bytes > 0 ? budget.bytes : UNMUX_TURN_BYTES;
    budget.frames = budget.frames > 0 ? budget.frames : UNMUX_TURN_FRAMES;
    return take_turn(q, (turn){budget, budget, NULL, 1}, serve);
}
