/* Every sequence of DEPTH operations on a queue of NODES connections, with every check of turns.h.
 * An operation is to wake one, remove one, or take a turn of one visit in which the serve function
 * does one of many things. After each sequence, all who are queued get served. */
#include "fuzz/model/turns.h"
#include "tests/test.h"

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

static struct connections {
    member members[NODES];
    size_t visits[NODES];
} c;

static deed doing;

static unmux_status serve(void *context, unmux_budget *budget)
{
    member *self = context;
    member *next = &c.members[(self - c.members + 1) % NODES];

    c.visits[self - c.members]++;
    turns.time += doing == DAWDLE ? 100 * UNMUX_TURN_NS : UNMUX_TURN_NS / 10;
    budget->frames = doing == FINISH ? budget->frames - 1 : 0;
    end_turn();

    if (doing == LEAVE || doing == REJOIN || doing == REOPEN)
        remove_member(self);
    if (doing == REOPEN)
        *self = (member){0};
    if (doing == WAKE_SELF || doing == REJOIN || doing == REOPEN) {
        wake_member(self);
        return UNMUX_BLOCKED;
    }
    if (doing == WAKE_NEXT)
        wake_member(next);
    if (doing == REMOVE_NEXT)
        remove_member(next);
    return doing == FINISH ? UNMUX_NEED_INPUT : UNMUX_YIELDED;
}

static void turn(deed what)
{
    doing = what;
    take_turn();
}

static bool any_unserved(void)
{
    for (size_t i = 0; i < NODES; i++)
        if (c.members[i].queued && c.visits[i] == 0)
            return true;
    return false;
}

/* If all keep having more, each is soon visited; if none does, each is visited once. */
static void check_the_future(void)
{
    memset(c.visits, 0, sizeof c.visits);
    set_pace((pace){.clock = EXACT_CLOCK});
    for (int count = 0; any_unserved(); count++) {
        assert_true(count < 4 * NODES);
        turn(DAWDLE);
    }
    for (size_t left = turns.queued; left > 0; left--)
        turn(FINISH);
    assert_true(!unmux_queue_pending(&turns.queue));
}

static void apply(size_t operation)
{
    if (operation < NODES)
        wake_member(&c.members[operation]);
    else if (operation < 2 * NODES)
        remove_member(&c.members[operation - NODES]);
    else
        turn((deed)(operation - 2 * NODES));
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEPTH */
static void explore(int depth)
{
    if (depth == 0) {
        check_the_future();
        return;
    }
    const struct turns turns_before = turns;
    const struct connections before = c;

    for (size_t operation = 0; operation < OPERATIONS; operation++) {
        turns = turns_before;
        c = before;
        apply(operation);
        explore(depth - 1);
    }
}

static void start(pace chosen)
{
    memset(&c, 0, sizeof c);
    start_turns(serve);
    set_pace(chosen);
}

TEST(no_order_of_operations_on_an_empty_queue_loses_or_starves_anyone)
{
    start((pace){.budget = {4096, 8}});
    explore(DEPTH);
}

TEST(nor_does_any_on_a_backlog_and_two_that_have_just_woken)
{
    start((pace){.clock = EXACT_CLOCK});
    wake_member(&c.members[0]);
    turn(DAWDLE);
    wake_member(&c.members[1]);
    wake_member(&c.members[2]);
    explore(DEPTH);
}
