/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_queue.h"

/* Three circular lists, in order of priority. The first node of each keeps its place, since staying
 * on one socket is fastest, until it has no more or has had what the list gives. */
enum {
    WOKEN,  /* a look: enough for a quiet connection, and cheap if it is a backlog */
    MIDDLE, /* a turn, so that a modest message does not wait for a round */
    BACKLOG /* a share of each round */
};

/* A cost is in parts of a turn, whether it was measured by the clock or by counts. */
#define TURN ((uint64_t)1 << 16)
#define VISIT (TURN / 4)
#define OVERDRAFT (4 * TURN) /* a list's credit starts from here, so that it needs no sign */
#define FULL_CREDIT (OVERDRAFT + TURN / 2)

/* A grant is in steps, each of one frame and STEP_BYTES bytes. */
#define STEP_BYTES 512U
#define LOOK 4U
#define GROWTH 4U                      /* from one visit to the next */
#define MOST_STEPS ((uint32_t)1 << 22) /* so that their bytes fit in 32 bits */

#define SHARE_NS 800000U    /* a backlog's share of a round, */
#define ROUND_NS 256000000U /* or less if that keeps the round within this */
#define LONGEST_NS 1000000000U
#define CROWD 32U  /* queued connections */
#define QUIET 256U /* a connection that takes one part in this many is quiet in any crowd */

typedef struct turn {
    unmux_budget budget, left;
    unmux_clock *now; /* null if only the counts measure it */
    uint64_t duration, time;
    uint64_t share;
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

static void append(unmux_queue *q, int list, unmux_node *node)
{
    if (!q->lists_[list])
        q->lists_[list] = node->prev_ = node;
    node->next_ = q->lists_[list];
    node->prev_ = node->next_->prev_;
    node->prev_->next_ = node;
    node->next_->prev_ = node;
    q->count_++;
}

static void detach(unmux_queue *q, unmux_node *node)
{
    for (int list = WOKEN; list <= BACKLOG; list++)
        if (q->lists_[list] == node)
            q->lists_[list] = node->next_ == node ? NULL : node->next_;
    node->prev_->next_ = node->next_;
    node->next_->prev_ = node->prev_;
    node->next_ = NULL;
    q->count_--;
}

static void move(unmux_queue *q, int list, unmux_node *node)
{
    detach(q, node);
    append(q, list, node);
}

/* fair_ is what a connection that was always queued would have been served, and a node's served_ is
 * on the same scale. It outlives the node's time in the queue, so waking often gains nothing. */
static bool is_ahead(const unmux_queue *q, const unmux_node *node)
{
    return node->served_ >= q->fair_ + TURN;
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
    append(q, is_ahead(q, node) ? BACKLOG : node->looked_ > LOOK ? MIDDLE : WOKEN, node);
    node->stayed_ = node->looked_ = 0;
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
    return q->count_ > 0;
}

void unmux_queue_end_turn(unmux_queue *q)
{
    q->ended_ = true;
}

/* A list goes first while it has credit, which it earns from the work of the lists below it. While
 * those are empty it has enough for all who are queued, so that connections which wake together go
 * down together. Credit lasts from turn to turn, because one visit can fill a turn. */
static int choose_list(unmux_queue *q)
{
    for (int below = BACKLOG; below > WOKEN && !q->lists_[below]; below--)
        q->credit_[below - 1] = OVERDRAFT + q->count_ * (TURN + VISIT);
    for (int list = WOKEN; list < BACKLOG; list++)
        if (q->lists_[list] && q->credit_[list] > OVERDRAFT)
            return list;
    return BACKLOG;
}

/* In a crowd, the two upper lists are served from both ends. So a connection that wakes after many
 * backlogs does not wait for them, and those that woke first cannot starve. */
static unmux_node *choose_node(unmux_queue *q, int list)
{
    if (list == BACKLOG || q->count_ < CROWD)
        return q->lists_[list];
    q->newest_[list] = !q->newest_[list];
    return q->newest_[list] ? q->lists_[list]->prev_ : q->lists_[list];
}

/* The middle list earns at half the rate, so three busy lists get a half, a sixth and a third. */
static void charge_list(unmux_queue *q, int list, uint64_t cost)
{
    for (int above = WOKEN; above < list; above++)
        q->credit_[above] = least(q->credit_[above] + parts(cost, 1U << above), FULL_CREDIT);
    if (list < BACKLOG)
        q->credit_[list] -= least(q->credit_[list], cost);
    q->fair_ += cost / (list == BACKLOG ? least(q->count_ + !q->count_, QUIET) : QUIET);
}

/* The system may stall a visit, and the clock may jump. So a lone costly visit leaves a node that
 * had little lead well short of being ahead, and debts are capped, here and by the overdraft. */
static void charge_node(const unmux_queue *q, unmux_node *node, uint64_t cost)
{
    const uint64_t lead = most(node->served_, q->fair_) - q->fair_;
    const bool trusted = lead < VISIT && !node->costly_;

    node->served_ = q->fair_ + least(lead + cost, trusted ? TURN - VISIT : 2 * TURN);
    node->costly_ = cost >= TURN;
    node->stayed_ += cost;
}

/* Scales the next grant from this visit. floor_ is the cost that no smaller grant would save, such
 * as that of one call to the sink. Aiming below it would cut frames to crumbs, and gain nothing. */
static void learn(unmux_node *node, unmux_budget used, uint64_t cost)
{
    const uint64_t steps = most(used.frames, parts(used.bytes, STEP_BYTES));

    node->looked_ = (uint32_t)least(node->looked_ + steps, LOOK + 1);
    node->floor_ = steps == 1 ? cost : least(node->floor_, cost);

    const uint64_t aim = node->floor_ + VISIT, per = most(cost, aim / GROWTH);
    /* One more frame has its price, but a longer piece of the same frame may be free. */
    const uint64_t rounding = used.bytes >= steps * STEP_BYTES ? per - 1 : per / 2;

    if (cost > aim)
        node->grant_ = (uint32_t)most(steps * aim / cost, 1);
    else if (steps >= node->grant_)
        node->grant_ = (uint32_t)least((steps * aim + rounding) / per, MOST_STEPS);
}

/* Places a node that has more, after a visit from `list`. */
static void requeue(unmux_queue *q, int list, unmux_node *node, uint64_t share)
{
    if (list == BACKLOG && node->stayed_ >= share) {
        node->stayed_ = least(node->stayed_ - share, share); /* comes off its next share */
        move(q, BACKLOG, node);
    } else if (list != BACKLOG && (node->stayed_ >= TURN || is_ahead(q, node))) {
        node->stayed_ = 0;
        move(q, BACKLOG, node);
    } else if (list == WOKEN && node->looked_ >= LOOK) {
        move(q, MIDDLE, node);
    }
}

/* Charges a visit to the turn, and returns its cost: the most that any measure makes it. */
static uint64_t spend(turn *t, unmux_budget used)
{
    const uint64_t before = t->time;

    t->time = t->now ? t->now() : 0;
    t->left.bytes -= used.bytes;
    t->left.frames -= used.frames;
    return most(least(t->time - before, LONGEST_NS) * TURN / t->duration,
                most(parts(used.bytes * TURN, t->budget.bytes),
                     parts(used.frames * TURN, t->budget.frames)));
}

/* What the turn has left of one count, or less if the node wants less or its stay soon ends. */
static size_t allow(size_t left, size_t whole, uint64_t wanted, uint64_t rest)
{
    return (size_t)least(least(left, wanted), parts(least(whole, UINT32_MAX) * rest, TURN));
}

static unmux_budget grant_for(const turn *t, int list, const unmux_node *node)
{
    const uint64_t learnt = t->now ? node->grant_ : MOST_STEPS; /* counts need no learning */
    const uint64_t steps = list == WOKEN ? LOOK - node->looked_ : learnt;
    const uint64_t stay = list == BACKLOG ? t->share : TURN;
    const uint64_t rest = least(stay - least(node->stayed_, stay - 1), TURN);

    return (unmux_budget){allow(t->left.bytes, t->budget.bytes, steps * STEP_BYTES, rest),
                          allow(t->left.frames, t->budget.frames, steps, rest)};
}

static void visit(unmux_queue *q, turn *t, unmux_serve *serve)
{
    const int list = choose_list(q);
    unmux_node *node = choose_node(q, list);
    const unmux_budget grant = grant_for(t, list, node);
    unmux_budget left = grant;

    q->serving_ = (uintptr_t)node; /* not a pointer, since the node may be freed */
    q->list_ = list;
    q->removed_ = q->again_ = false;
    const bool yielded = serve(node->context, &left) == UNMUX_YIELDED;
    q->serving_ = 0;

    const unmux_budget used = {left.bytes < grant.bytes ? grant.bytes - left.bytes : 0,
                               left.frames < grant.frames ? grant.frames - left.frames : 1};
    const uint64_t cost = spend(t, used);

    charge_list(q, list, cost);
    if (q->removed_)
        return;
    charge_node(q, node, cost);
    learn(node, used, cost);
    if (yielded || q->again_)
        requeue(q, list, node, t->share);
    else
        detach(q, node);
}

static bool take_turn(unmux_queue *q, turn t, unmux_serve *serve)
{
    const uint64_t start = t.time;

    q->ended_ = false;
    while (q->count_ > 0 && !q->ended_ && t.left.bytes > 0 && t.left.frames > 0 &&
           t.time - start < t.duration)
        visit(q, &t, serve);
    if (q->count_ == 0)
        q->fair_ += 2 * TURN; /* nobody is waiting, so nobody is ahead */
    return q->count_ > 0;
}

bool unmux_queue_turn_for(unmux_queue *q, uint64_t duration, unmux_clock *now, unmux_serve *serve)
{
    const uint64_t ns = duration > 0 ? least(duration, LONGEST_NS) : UNMUX_TURN_NS;
    const uint64_t share_ns = least(SHARE_NS, ROUND_NS / (q->count_ + 1));
    /* More than a real sink can do in the time. It ends the turn if the clock does not. */
    const unmux_budget budget = {(size_t)least(32 * ns, SIZE_MAX), (size_t)parts(ns, 2)};
    const uint64_t share = most(share_ns * TURN / ns, TURN);

    return take_turn(q, (turn){budget, budget, now, ns, now(), share}, serve);
}

bool unmux_queue_turn(unmux_queue *q, unmux_budget budget, unmux_serve *serve)
{
    budget.bytes = budget.bytes > 0 ? budget.bytes : UNMUX_TURN_BYTES;
    budget.frames = budget.frames > 0 ? budget.frames : UNMUX_TURN_FRAMES;
    return take_turn(q, (turn){budget, budget, NULL, 1, 0, TURN}, serve);
}
