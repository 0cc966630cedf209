#include "tests/test.h"
#include "unmux_queue.h"

enum {
    MANY = 640,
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
    for (int i = 0; i < backlogs; i++)
        assert_true(turn());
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
        assert_true(busy[i - 1].served - busy[i].served <= TURN);
}

TEST(waking_again_and_again_earns_no_more_than_a_share)
{
    start(4);
    for (int i = 0; i < 5000; i++) {
        send(&quiet, TURN - 1 - quiet.waiting);
        turn();
    }
    for (int i = 0; i < 4; i++)
        assert_true(busy[i].served + TURN >= quiet.served);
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
    assert_int_equal(busy[0].served, TURN);
    assert_int_equal(busy[1].served, 3 * TURN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quiet_connection_is_served_in_the_next_turn_however_many_are_busy),
        cmocka_unit_test(waking_again_and_again_earns_no_more_than_a_share),
        cmocka_unit_test(the_host_is_told_to_come_back_until_all_is_served),
        cmocka_unit_test(wake_ups_with_nothing_to_do_still_spend_the_budget),
        cmocka_unit_test(a_removed_connection_is_not_served),
    };

    return cmocka_run_group_tests_name("queue", tests, NULL, NULL);
}
