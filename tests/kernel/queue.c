/* Counted turns, and calls from inside a serve function, on the simulated loop. What each call does
 * to a single turn is checked by fuzz/model/turns.c, in every test and in the drain's target. */
#include "fuzz/model/service.h"
#include "tests/test.h"

enum {
    MANY = 640,
    BYTES = 1000,    /* in a counted turn */
    TURN_WORK = 1000 /* nanoseconds, for those bytes */
};

static const pace counted = {.budget = {BYTES, 100}};
static service crowd = {.busy = {.frame_size = 100, .frame_ns = 100}, .backlog = ENDLESS};
static traffic light;
static sender quiet;

static void run_turns(int count)
{
    while (count-- > 0)
        run_turn();
}

/* The backlogs have stood for a long time when this returns, and their work is reset to 0. */
static void start(pace chosen, size_t backlogs)
{
    crowd.streams = backlogs;
    light = crowd.busy;
    quiet = (sender){.traffic = &light};
    start_service(&crowd, chosen);
    run_turns(backlogs > 0 ? 40000 : 0);
    for (size_t i = 0; i < backlogs; i++)
        streams[i].work = 0;
}

TEST(in_counted_turns_a_quiet_connection_is_served_at_once_and_the_backlogs_share_equally)
{
    start(counted, MANY);
    for (int i = 0; i < 5 * MANY; i++) {
        send_bytes(&quiet, 100);
        run_turns(1);
        assert_int_equal(quiet.drained, quiet.sent);
        run_turns(19);
    }
    for (int i = 0; i < MANY; i++)
        assert_in_range(streams[i].work, 90 * TURN_WORK, 110 * TURN_WORK);
}

TEST(waking_again_and_again_leaves_the_backlogs_their_part)
{
    start(counted, 4);
    for (int i = 0; i < 20000; i++) {
        if (!quiet.member.queued)
            send_bytes(&quiet, BYTES - 100);
        run_turns(1);
    }
    for (int i = 0; i < 4; i++)
        assert_in_range(streams[i].work, quiet.work, 2 * quiet.work);
}

TEST(a_serve_that_wakes_itself_gets_its_share_and_no_more)
{
    for (habit how = WAKES_ITSELF; how <= REMOVES_AND_WAKES_ITSELF; how++) {
        start(counted, 1);
        light.habit = how;
        send_bytes(&quiet, ENDLESS);
        run_turns(40000);
        assert_in_range(quiet.work, streams[0].work * 9 / 10, streams[0].work * 11 / 10);
    }
}

static void reopen_quiet(const visit *v)
{
    if (v->sender != &quiet)
        return;
    remove_member(&quiet.member);
    quiet.member = (member){0};
    wake_member(&quiet.member);
}

TEST(a_new_connection_in_an_old_ones_memory_does_not_take_its_place)
{
    start(counted, 1);
    loop.after_visit = reopen_quiet;
    send_bytes(&quiet, ENDLESS);
    run_turns(20000);
    assert_in_range(streams[0].work, 3 * quiet.work, 10 * quiet.work);
}

TEST(a_budget_of_few_frames_does_not_cut_them_small)
{
    start((pace){.budget = {1 << 18, 1}}, 0);
    light.frame_size = 1 << 30;
    send_bytes(&quiet, ENDLESS);
    run_turns(20); /* its first reads are small */
    assert_in_range(quiet.drained, 10 * BUFFER_SIZE, 20 * BUFFER_SIZE);
}

TEST(a_visit_is_not_made_smaller_when_that_saves_no_time)
{
    start((pace){.clock = EXACT_CLOCK, .duration = 3 * US}, 0);
    light = (traffic){.frame_size = 1 << 30, .visit_ns = US};
    send_bytes(&quiet, ENDLESS);
    run_turns(20);
    assert_in_range(turns.spent.bytes, 32768, SIZE_MAX);
}
