#include "reference_queue.h"

/* NOLINTBEGIN(clang-analyzer-core.DivideZero,clang-analyzer-core.NullDereference): it cannot see
 * that costs are never negative, and that a queue with a count has a node */

enum {
    TURN = 65536,
    STEP = 512,
    LOOK = 4,
    MOST_STEPS = 4194304,
    MOST_DEBT = 4 * TURN, /* of a list */
    SECOND = 1000000000
};

static int64_t min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t capped(uint64_t value, int64_t cap)
{
    return value < (uint64_t)cap ? (int64_t)value : cap;
}

static int64_t divide_up(uint64_t amount, uint64_t size)
{
    return amount > 0 ? (int64_t)((amount - 1) / size + 1) : 0;
}

void ref_queue_init(ref_queue *q)
{
    *q = (ref_queue){.woken_credit = -MOST_DEBT, .middle_credit = -MOST_DEBT};
    TAILQ_INIT(&q->woken);
    TAILQ_INIT(&q->middle);
    TAILQ_INIT(&q->backlog);
}

static void leave(ref_queue *q, ref_node *n)
{
    TAILQ_REMOVE(n->list, n, link);
    n->list = NULL;
    q->count--;
}

static void join(ref_queue *q, ref_node *n, struct ref_list *list, bool at_the_front)
{
    if (n->list)
        leave(q, n);
    if (at_the_front)
        TAILQ_INSERT_HEAD(list, n, link);
    else
        TAILQ_INSERT_TAIL(list, n, link);
    n->list = list;
    q->count++;
}

static bool is_ahead(const ref_queue *q, const ref_node *n)
{
    return n->served - q->fair >= TURN;
}

void ref_queue_wake(ref_queue *q, ref_node *n)
{
    if (n == q->node && n->known) {
        q->again = true;
        q->removed = false;
        if (!n->list)
            join(q, n, q->from, true);
    } else if (!n->list) {
        join(q, n, is_ahead(q, n) ? &q->backlog : n->looked > LOOK ? &q->middle : &q->woken, false);
        n->stayed = n->looked = 0;
        if (n == q->node)
            q->node = NULL;
    }
    n->known = true;
}

void ref_queue_remove(ref_queue *q, ref_node *n)
{
    q->removed |= n == q->node;
    if (n->list)
        leave(q, n);
}

void ref_queue_turn(ref_queue *q, unmux_budget budget)
{
    q->whole = q->left = budget;
    q->duration = 0;
    q->share = TURN;
    q->ended = false;
}

void ref_queue_turn_for(ref_queue *q, uint64_t duration, uint64_t time)
{
    const size_t bytes = duration < SIZE_MAX / 32 ? 32 * (size_t)duration : SIZE_MAX;

    ref_queue_turn(q, (unmux_budget){bytes, (size_t)(duration + 1) / 2});
    q->duration = (int64_t)duration;
    q->share = max(TURN, TURN * min(800000, 256000000 / (q->count + 1)) / q->duration);
    q->start = q->time = time;
}

static ref_node *either_end(const ref_queue *q, struct ref_list *list, bool *newest)
{
    if (q->count >= 32 && (*newest = !*newest))
        return TAILQ_LAST(list, ref_list);
    return TAILQ_FIRST(list);
}

static ref_node *choose(ref_queue *q)
{
    if (TAILQ_EMPTY(&q->backlog)) {
        q->middle_credit = q->count * TURN * 5 / 4;
        if (TAILQ_EMPTY(&q->middle))
            q->woken_credit = q->middle_credit;
    }
    if (q->woken_credit > 0 && !TAILQ_EMPTY(&q->woken))
        return either_end(q, &q->woken, &q->woken_newest);
    if (q->middle_credit > 0 && !TAILQ_EMPTY(&q->middle))
        return either_end(q, &q->middle, &q->middle_newest);
    return TAILQ_FIRST(&q->backlog);
}

static size_t grant(int64_t wanted, size_t left, size_t whole, int64_t rest_of_stay)
{
    const int64_t part = divide_up((uint64_t)(capped(whole, UINT32_MAX) * rest_of_stay), TURN);

    return (size_t)capped(left, min(wanted, part));
}

bool ref_queue_visit(ref_queue *q)
{
    if (q->count == 0)
        q->fair += 2 * TURN;
    if (q->count == 0 || q->ended || q->left.bytes == 0 || q->left.frames == 0 ||
        (q->duration && q->time - q->start >= (uint64_t)q->duration))
        return false;
    ref_node *n = q->node = choose(q);
    const int64_t stay = n->list == &q->backlog ? q->share : TURN;
    const int64_t rest = max(1, min(stay - n->stayed, TURN));
    int64_t steps = q->duration ? n->steps : MOST_STEPS;

    if (n->list == &q->woken)
        steps = LOOK - n->looked;
    q->grant = (unmux_budget){grant(steps * STEP, q->left.bytes, q->whole.bytes, rest),
                              grant(steps, q->left.frames, q->whole.frames, rest)};
    q->from = n->list;
    q->again = q->removed = false;
    return true;
}

static int64_t measure(ref_queue *q, unmux_budget used, uint64_t time)
{
    const int64_t counted = max(divide_up((uint64_t)used.bytes * TURN, q->whole.bytes),
                                divide_up((uint64_t)used.frames * TURN, q->whole.frames));
    const int64_t timed = q->duration ? capped(time - q->time, SECOND) * TURN / q->duration : 0;

    q->time = time;
    q->left.bytes -= used.bytes;
    q->left.frames -= used.frames;
    return max(counted, timed);
}

static void charge_lists(ref_queue *q, const struct ref_list *from, int64_t cost)
{
    if (from == &q->woken)
        q->woken_credit = max(q->woken_credit - cost, -MOST_DEBT);
    else
        q->woken_credit = min(q->woken_credit + cost, TURN / 2);
    if (from == &q->middle)
        q->middle_credit = max(q->middle_credit - cost, -MOST_DEBT);
    if (from == &q->backlog)
        q->middle_credit = min(q->middle_credit + (cost + 1) / 2, TURN / 2);
    q->fair += cost / (from == &q->backlog ? max(1, min(q->count, 256)) : 256);
}

/* Aims the next visit at a quarter of a turn above the least that one costs, growing fourfold at
 * most, and only after a visit that used all its steps. */
static void aim(ref_node *n, unmux_budget used, int64_t cost)
{
    const int64_t steps = max((int64_t)used.frames, divide_up(used.bytes, STEP));

    n->looked += steps;
    if (steps == 1 || cost < n->least_cost)
        n->least_cost = cost;
    const int64_t target = n->least_cost + TURN / 4, price = max(cost, target / 4);

    if (cost > target) {
        n->steps = max(1, steps * target / cost);
    } else if (steps >= n->steps) {
        const bool by_bytes = (int64_t)used.bytes == steps * STEP;

        n->steps = min(MOST_STEPS, by_bytes ? divide_up((uint64_t)(steps * target), (uint64_t)price)
                                            : (steps * target + price / 2) / price);
    }
}

void ref_queue_served(ref_queue *q, unmux_budget used, bool yielded, uint64_t time)
{
    const struct ref_list *from = q->from;
    const int64_t cost = measure(q, used, time);
    ref_node *n = q->node;

    q->node = NULL;
    charge_lists(q, from, cost);
    if (q->removed)
        return;
    const int64_t lead = n->served - q->fair;
    const bool forgiven = lead < TURN / 4 && n->last_cost < TURN;

    n->served = q->fair + min(max(lead, 0) + cost, forgiven ? TURN * 3 / 4 : 2 * TURN);
    n->last_cost = cost;
    n->stayed += cost;
    aim(n, used, cost);
    if (!yielded && !q->again) {
        leave(q, n);
    } else if (from == &q->backlog ? n->stayed >= q->share : n->stayed >= TURN || is_ahead(q, n)) {
        n->stayed = from == &q->backlog ? min(n->stayed - q->share, q->share) : 0;
        join(q, n, &q->backlog, false);
    } else if (from == &q->woken && n->looked >= LOOK) {
        join(q, n, &q->middle, false);
    }
}
/* NOLINTEND(clang-analyzer-core.DivideZero,clang-analyzer-core.NullDereference) */
