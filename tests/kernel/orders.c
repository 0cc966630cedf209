/* Every sequence of DEPTH operations on a queue of NODES connections, against a model that knows
 * only who is queued. An operation is to wake one, remove one, or take a turn of one visit in which
 * the serve function does one of many things. After each sequence, all who are queued get served.
 */
#include "tests/test.h"
#include "unmux_queue.h"

enum {
    NODES = 3,
    DEPTH = 5
};

typedef enum deed {
    FINISH, /* takes one frame, and has no more */
    YIELD,  /* spends its budget, and has more */
    DAWDLE, /* the same, in several turns' time */
    WAKE_SELF,
    LEAVE,
    REJOIN,
    REOPEN, /* a new connection takes its memory */
    WAKE_NEXT,
    REMOVE_NEXT,
    DEEDS
} deed;

enum {
    OPERATIONS = 2 * NODES + DEEDS
};

/* The queue points only into this, so a copy that is put back restores an earlier state. */
static struct world {
    unmux_queue queue;
    unmux_node nodes[NODES];
    bool queued[NODES];
    size_t visits[NODES];
    uint64_t now;
} w;
static deed doing;
static bool timed;
static size_t sequences;

static void wake(size_t i)
{
    w.nodes[i].context = &w.nodes[i];
    w.queued[i] = true;
    unmux_queue_wake(&w.queue, &w.nodes[i]);
}

static void take_out(size_t i)
{
    w.queued[i] = false;
    unmux_queue_remove(&w.queue, &w.nodes[i]);
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    const size_t i = (size_t)((unmux_node *)context - w.nodes);

    assert_true(w.queued[i] && budget->bytes > 0 && budget->frames > 0);
    w.visits[i]++;
    w.now += doing == DAWDLE ? 100 * UNMUX_TURN_NS : UNMUX_TURN_NS / 10;
    budget->frames = doing == FINISH ? budget->frames - 1 : 0;
    unmux_queue_end_turn(&w.queue);

    if (doing == LEAVE || doing == REJOIN || doing == REOPEN)
        take_out(i);
    if (doing == REOPEN)
        w.nodes[i] = (unmux_node){0};
    if (doing == WAKE_SELF || doing == REJOIN || doing == REOPEN) {
        wake(i);
        return UNMUX_BLOCKED;
    }
    if (doing == WAKE_NEXT)
        wake((i + 1) % NODES);
    if (doing == REMOVE_NEXT)
        take_out((i + 1) % NODES);
    if (doing == FINISH)
        w.queued[i] = false;
    return doing == FINISH ? UNMUX_NEED_INPUT : UNMUX_YIELDED;
}

static uint64_t now(void)
{
    return w.now;
}

static size_t queued(void)
{
    size_t count = 0;

    for (size_t i = 0; i < NODES; i++)
        count += w.queued[i];
    return count;
}

static void turn(deed what)
{
    doing = what;
    const bool more = timed ? unmux_queue_turn_for(&w.queue, UNMUX_TURN_NS, now, serve)
                            : unmux_queue_turn(&w.queue, (unmux_budget){4096, 8}, serve);
    assert_int_equal(more, queued() > 0);
}

static bool any_unserved(void)
{
    for (size_t i = 0; i < NODES; i++)
        if (w.queued[i] && w.visits[i] == 0)
            return true;
    return false;
}

/* If all keep having more, each is soon visited; if none does, each is visited once. */
static void check_the_future(void)
{
    memset(w.visits, 0, sizeof w.visits);
    for (int turns = 0; any_unserved(); turns++) {
        assert_true(turns < 4 * NODES);
        turn(DAWDLE);
    }
    for (size_t left = queued(); left > 0; left--)
        turn(FINISH);
    assert_true(!unmux_queue_pending(&w.queue));
    sequences++;
}

static void apply(size_t operation)
{
    if (operation < NODES)
        wake(operation);
    else if (operation < 2 * NODES)
        take_out(operation - NODES);
    else
        turn((deed)(operation - 2 * NODES));
    assert_int_equal(unmux_queue_pending(&w.queue), queued() > 0);
}

/* Counts through the sequences like an odometer, from the state that `w` is in. */
static void explore(void)
{
    struct world before[DEPTH] = {w};
    size_t next[DEPTH] = {0}, expected = 1;

    sequences = 0;
    for (int depth = 0; depth >= 0;) {
        if (next[depth] == OPERATIONS) {
            next[depth--] = 0;
            continue;
        }
        w = before[depth];
        apply(next[depth]++);
        if (depth + 1 < DEPTH)
            before[++depth] = w;
        else
            check_the_future();
    }
    for (int i = 0; i < DEPTH; i++)
        expected *= OPERATIONS;
    assert_int_equal(sequences, expected);
}

TEST(no_order_of_operations_on_an_empty_queue_loses_or_starves_anyone)
{
    timed = false;
    memset(&w, 0, sizeof w);
    explore();
}

TEST(nor_does_any_on_a_backlog_and_two_that_have_just_woken)
{
    timed = true;
    memset(&w, 0, sizeof w);
    wake(0);
    turn(DAWDLE);
    wake(1);
    wake(2);
    explore();
}
