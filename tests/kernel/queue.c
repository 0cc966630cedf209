/* What each of the queue's calls does, on the simulated loop. That loop also checks every turn
 * against its limits. */
#include "fuzz/model/loop.h"
#include "tests/test.h"

enum {
    MANY = 640,
    BYTES = 1000, /* in a counted turn */
    FRAMES = 100,
    TURN_WORK = 1000 /* nanoseconds, for those bytes */
};

static const pace counted = {.budget = {BYTES, FRAMES}};
static sender busy[MANY], quiet;
static traffic heavy, light;
static size_t visits;

static void count_visit(const visit *v)
{
    (void)v;
    visits++;
}

/* Returns how many visits they had. */
static size_t run_turns(int count)
{
    visits = 0;
    while (count-- > 0)
        run_turn();
    return visits;
}

/* The backlogs have stood for a long time when this returns, and their work is reset to 0. */
static void start(pace chosen, int backlogs)
{
    start_loop(chosen);
    loop.after_visit = count_visit;
    heavy = light = (traffic){.frame_size = 100, .frame_ns = 100};
    quiet = (sender){.traffic = &light};
    for (int i = 0; i < MANY; i++)
        busy[i] = (sender){.traffic = &heavy};
    for (int i = 0; i < backlogs; i++)
        send_bytes(&busy[i], ENDLESS);
    run_turns(backlogs > 0 ? 40000 : 0);
    for (int i = 0; i < backlogs; i++)
        busy[i].work = 0;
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
        assert_in_range(busy[i].work, 90 * TURN_WORK, 110 * TURN_WORK);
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
        assert_in_range(busy[i].work, quiet.work, 2 * quiet.work);
}

TEST(a_serve_that_wakes_itself_gets_its_share_and_no_more)
{
    for (habit how = WAKES_ITSELF; how <= REMOVES_AND_WAKES_ITSELF; how++) {
        start(counted, 1);
        light.habit = how;
        send_bytes(&quiet, ENDLESS);
        run_turns(40000);
        assert_in_range(quiet.work, busy[0].work * 9 / 10, busy[0].work * 11 / 10);
    }
}

TEST(the_host_is_told_to_come_back_until_all_is_served)
{
    start(counted, 0);
    assert_false(take_turn());
    send_bytes(&quiet, 2 * BYTES + 100);
    wake_member(&quiet.member);
    assert_true(take_turn());
    assert_true(take_turn());
    assert_false(take_turn());
    assert_int_equal(quiet.drained, quiet.sent);
}

TEST(wake_ups_with_nothing_to_do_still_spend_the_budget)
{
    start(counted, 0);
    for (int i = 0; i < MANY; i++)
        wake_member(&busy[i].member);
    assert_int_equal(run_turns(1), FRAMES);
}

TEST(a_removed_connection_is_not_served)
{
    start(counted, 2);
    remove_member(&busy[0].member);
    remove_member(&busy[0].member);
    run_turns(1000);
    assert_int_equal(busy[0].work, 0);
    assert_true(busy[1].work > 0);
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
    assert_in_range(busy[0].work, 3 * quiet.work, 10 * quiet.work);
}

TEST(a_count_of_0_stands_for_its_default)
{
    start((pace){.budget = {0, SIZE_MAX}}, 0);
    send_bytes(&quiet, ENDLESS);
    run_turns(1);
    assert_int_equal(quiet.drained, UNMUX_TURN_BYTES);
    set_pace((pace){.budget = {SIZE_MAX, 0}});
    run_turns(1);
    assert_int_equal(turns.spent.frames, UNMUX_TURN_FRAMES);
}

TEST(a_duration_of_0_stands_for_the_default_and_a_huge_one_for_a_second)
{
    start((pace){.clock = EXACT_CLOCK}, 0);
    light.visit_ns = US;
    send_bytes(&quiet, ENDLESS);
    run_turns(1);
    assert_in_range(loop.longest_turn, UNMUX_TURN_NS, 2 * UNMUX_TURN_NS);
    set_pace((pace){.clock = EXACT_CLOCK, .duration = UINT64_MAX});
    run_turns(1);
    assert_in_range(loop.longest_turn, 1000 * MS, 1001 * MS);
}

static void count_and_end_turn(const visit *v)
{
    count_visit(v);
    end_turn();
}

TEST(a_serve_can_end_its_turn_and_no_later_one)
{
    start(counted, 0);
    for (int i = 0; i < 3; i++)
        wake_member(&busy[i].member);
    loop.after_visit = count_and_end_turn;
    assert_int_equal(run_turns(1), 1);
    loop.after_visit = count_visit;
    end_turn();
    assert_int_equal(run_turns(1), 2);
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
