#include "tests/test.h"
#include "unmux_queue.h"

enum {
    MANY = 640,
    HEAD_START = 512,
    TURN = 1000
};

/* A connection with no stream behind it: it only spends bytes. */
typedef struct connection {
    unmux_node node;
    size_t waiting, served;
} connection;

static connection busy[MANY], quiet;
static unmux_queue queue;
static size_t spent, visits;
static bool reopening;

static unmux_status serve(void *context, unmux_budget *budget)
{
    connection *c = context;
    const size_t size = c->waiting < budget->bytes ? c->waiting : budget->bytes;

    budget->bytes -= size;
    c->waiting -= size;
    c->served += size;
    spent += size;
    visits++;
    return c->waiting > 0 ? UNMUX_YIELDED : UNMUX_NEED_INPUT;
}

static unmux_status serve_and_rejoin(void *context, unmux_budget *budget)
{
    if (context == &quiet) {
        unmux_queue_remove(&queue, &quiet.node);
        if (reopening)
            quiet.node = (unmux_node){.context = &quiet};
        unmux_queue_wake(&queue, &quiet.node);
    }
    return serve(context, budget);
}

static unmux_status serve_and_end_turn(void *context, unmux_budget *budget)
{
    unmux_queue_end_turn(&queue);
    return serve(context, budget);
}

static uint64_t a_microsecond_a_visit(void)
{
    return 1000 * (uint64_t)visits;
}

static void send(connection *c, size_t size)
{
    c->node.context = c;
    c->waiting += size;
    unmux_queue_wake(&queue, &c->node);
}

static bool turn(void)
{
    spent = visits = 0;
    const bool more = unmux_queue_turn(&queue, (unmux_budget){TURN, 100}, serve);
    assert_true(spent <= TURN && visits <= 100);
    return more;
}

static void start(int backlogs)
{
    memset(busy, 0, sizeof busy);
    quiet = (connection){0};
    queue = (unmux_queue){0};
    for (int i = 0; i < backlogs; i++)
        send(&busy[i], 1 << 30);
    for (int i = 0; backlogs > 0 && i < 4 * backlogs + 2048; i++) /* until none is young */
        assert_true(turn());
    for (int i = 0; i < backlogs; i++)
        busy[i].served = 0;
}

TEST(a_quiet_connection_is_served_in_the_next_turn_however_many_are_busy)
{
    start(MANY);
    for (int i = 0; i < 100 * MANY; i++) {
        if (i % 20 == 0)
            send(&quiet, 16);
        assert_true(turn());
        assert_int_equal(quiet.waiting, 0);
        assert_true(spent == TURN && visits <= 3);
    }
    for (int i = 1; i < MANY; i++)
        assert_in_range(busy[i].served, 90 * TURN, 110 * TURN);
}

TEST(waking_again_and_again_leaves_the_backlogs_their_part)
{
    start(4);
    for (int i = 0; i < 5000; i++) {
        send(&quiet, TURN - 1 - quiet.waiting);
        turn();
    }
    for (int i = 0; i < 4; i++)
        assert_in_range(busy[i].served, 5000 * TURN / 8 / 4, SIZE_MAX);
    assert_true(quiet.served > 900 * (size_t)TURN);
}

TEST(the_host_is_told_to_come_back_until_all_is_served)
{
    start(0);
    assert_true(!turn());
    send(&quiet, 2 * TURN + 1);
    assert_true(turn());
    assert_true(turn());
    assert_true(!turn());
    assert_int_equal(quiet.waiting, 0);
}

TEST(wake_ups_with_nothing_to_do_still_spend_the_budget)
{
    start(0);
    for (int i = 0; i < MANY; i++)
        send(&busy[i], 0);
    assert_true(turn());
    assert_int_equal(visits, 100);
}

TEST(a_removed_connection_is_not_served)
{
    start(2);
    unmux_queue_remove(&queue, &busy[0].node);
    unmux_queue_remove(&queue, &busy[0].node);
    turn();
    turn();
    assert_int_equal(busy[0].served, 0);
    assert_int_equal(busy[1].served, 2 * TURN);
}

TEST(a_serve_that_removes_and_wakes_itself_gets_only_its_share)
{
    start(1);
    send(&quiet, 1 << 30);
    for (int i = 0; i < 10000; i++)
        unmux_queue_turn(&queue, (unmux_budget){TURN, 100}, serve_and_rejoin);
    assert_in_range(busy[0].served, (5000 - HEAD_START) * TURN, (5000 + HEAD_START) * TURN);
    assert_in_range(quiet.served, (5000 - HEAD_START) * TURN, (5000 + HEAD_START) * TURN);
}

TEST(a_new_connection_in_an_old_ones_memory_does_not_take_its_place)
{
    start(0);
    send(&quiet, 0);
    send(&busy[0], 1);
    reopening = true;
    unmux_queue_turn(&queue, (unmux_budget){TURN, 3}, serve_and_rejoin);
    reopening = false;
    assert_int_equal(busy[0].served, 1);
}

static size_t stalled_byte;

static uint64_t stalling_at_one_quiet_byte(void)
{
    return a_microsecond_a_visit() + (quiet.served > stalled_byte ? 5000000 : 0);
}

TEST(one_stalled_look_does_not_send_a_quiet_connection_to_the_backlog)
{
    for (stalled_byte = 0; stalled_byte < 4; stalled_byte++) {
        start(MANY);
        for (int i = 0; i < 8; i++) {
            send(&quiet, 1);
            for (int turns = 0; turns < 10 && quiet.waiting > 0; turns++)
                unmux_queue_turn_for(&queue, 0, stalling_at_one_quiet_byte, serve);
            assert_int_equal(quiet.waiting, 0);
        }
    }
}

static uint64_t a_turn_for_each_quiet_byte(void)
{
    return a_microsecond_a_visit() + UNMUX_TURN_NS * (uint64_t)quiet.served;
}

TEST(looks_that_are_always_costly_get_half_of_the_loop_at_most)
{
    const int turns = 1200; /* too few to empty a backlog */

    for (int backlogs = 2; backlogs <= 8; backlogs++) {
        start(backlogs);
        for (int i = 0; i < turns; i++) {
            send(&quiet, quiet.waiting > 0 ? 0 : 4);
            unmux_queue_turn_for(&queue, 0, a_turn_for_each_quiet_byte, serve);
        }
        assert_in_range(quiet.served, turns / 50, HEAD_START + turns + 4);
    }
}

TEST(a_count_of_0_stands_for_its_default)
{
    start(0);
    send(&quiet, 1 << 30);
    assert_true(unmux_queue_turn(&queue, (unmux_budget){0, 100}, serve));
    assert_int_equal(quiet.served, UNMUX_TURN_BYTES);
    assert_true(unmux_queue_turn(&queue, (unmux_budget){TURN, 0}, serve));
    assert_int_equal(quiet.served, UNMUX_TURN_BYTES + TURN);
    assert_true(unmux_queue_turn(&queue, (unmux_budget){0, 0}, serve));
    assert_int_equal(quiet.served, 2 * UNMUX_TURN_BYTES + TURN);
}

TEST(a_duration_of_0_stands_for_the_default)
{
    start(0);
    for (int i = 0; i < MANY; i++)
        send(&busy[i], 0);
    visits = 0;
    assert_true(unmux_queue_turn_for(&queue, 0, a_microsecond_a_visit, serve));
    assert_int_equal(visits, UNMUX_TURN_NS / 1000);
    assert_true(!unmux_queue_turn_for(&queue, UINT64_MAX, a_microsecond_a_visit, serve));
}

TEST(a_host_can_ask_whether_anything_is_queued)
{
    start(0);
    assert_true(!unmux_queue_pending(&queue));
    send(&quiet, 1);
    assert_true(unmux_queue_pending(&queue));
    turn();
    assert_true(!unmux_queue_pending(&queue));
    send(&quiet, 1);
    unmux_queue_remove(&queue, &quiet.node);
    assert_true(!unmux_queue_pending(&queue));
}

TEST(a_serve_can_end_its_turn_and_no_later_one)
{
    start(0);
    for (int i = 0; i < 3; i++)
        send(&busy[i], 1);
    visits = 0;
    assert_true(unmux_queue_turn(&queue, (unmux_budget){TURN, 100}, serve_and_end_turn));
    assert_int_equal(visits, 1);
    unmux_queue_end_turn(&queue);
    assert_true(!turn());
    assert_int_equal(visits, 2);
}

TEST(a_budget_of_few_frames_does_not_cut_them_small)
{
    start(0);
    send(&quiet, 1 << 30);
    for (int i = 0; i < 20; i++) /* it takes a few to grow from a look */
        unmux_queue_turn(&queue, (unmux_budget){1 << 18, 1}, serve);
    assert_in_range(quiet.served, 14 << 18, 20 << 18);
}

/* Each visit takes a third of a turn, whatever its size. */
TEST(a_visit_is_not_made_smaller_when_that_saves_no_time)
{
    start(0);
    send(&quiet, 1 << 30);
    for (int i = 0; i < 20; i++)
        unmux_queue_turn_for(&queue, 3000, a_microsecond_a_visit, serve);
    spent = 0;
    unmux_queue_turn_for(&queue, 3000, a_microsecond_a_visit, serve);
    assert_in_range(spent, 32768, SIZE_MAX);
}
