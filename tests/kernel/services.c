/* Busy streams that have a rate, on the simulated loop: what a quiet message waits, and what the
 * streams get beside the queue's best simple rival. `make bench-promise` tries many more loads. */
#include "fuzz/model/service.h"
#include "tests/test.h"

static service busy_service(size_t stream_count, double lines_per_second, size_t message_lines)
{
    const traffic lines = {.frame_size = 110, .read_ns = US, .frame_ns = 5 * US};

    return (service){.streams = stream_count,
                     .busy = lines,
                     .lines_per_second = lines_per_second,
                     .quiet = lines,
                     .messages_per_second = message_lines > 1 ? 100 : 1000,
                     .message_lines = message_lines};
}

static outcome run(service s, void (*pass)(void))
{
    start_service(&s, (pace){.clock = EXACT_CLOCK});
    run_service(500 * MS, pass); /* to warm up */
    return run_service(1000 * MS, pass);
}

static outcome expect_promise(service s, uint64_t percent)
{
    const outcome rival = run(s, run_one_read);
    const outcome ours = run(s, run_turn);

    assert_in_range(ours.p99, 0, 3 * (UNMUX_TURN_NS + s.message_lines * s.quiet.frame_ns));
    assert_in_range(100 * ours.lines, percent * rival.lines, 110 * rival.lines);
    assert_in_range(loop.most_buffers, 0, 2);
    return ours;
}

TEST(the_queue_helps_from_an_idle_loop_to_a_swamped_one)
{
    for (size_t count = 60; count <= 600; count *= 10) {
        expect_promise(busy_service(count, 20000, 1), 99);
        expect_promise(busy_service(count, 150000, 1), 99);
        expect_promise(busy_service(count, 185000, 1), 99);
        expect_promise(busy_service(count, 400000, 1), 93);
    }
}

TEST(a_long_message_goes_ahead_of_streams_that_wake_for_each_line)
{
    expect_promise(busy_service(60, 140000, 40), 99);
    expect_promise(busy_service(300, 170000, 40), 99);
    expect_promise(busy_service(1000, 130000, 40), 99);
}

TEST(one_heavy_stream_keeps_up_among_many_light_ones)
{
    static double weights[200];
    service s = busy_service(200, 170000, 1);

    for (int k = 1; k <= 200; k++)
        weights[k - 1] = 1.0 / k;
    s.weights = weights;
    assert_true(expect_promise(s, 99).lateness < 10 * MS);
}

TEST(cheap_lines_are_not_read_one_at_a_time)
{
    service s = busy_service(400, 2000000, 1);

    s.busy.frame_ns = s.quiet.frame_ns = 700;
    expect_promise(s, 93);
}

TEST(backlogs_that_keep_running_dry_do_not_pass_for_quiet_connections)
{
    service s = busy_service(9000, 0, 1);

    s.backlog = ENDLESS;
    s.busy = s.quiet =
        (traffic){.frame_size = 4096, .socket_size = BUFFER_SIZE, .read_ns = US, .kib_ns = 100};
    s.messages_per_second = 5000;
    assert_in_range(run(s, run_turn).worst, 0, 3 * UNMUX_TURN_NS);
}

TEST(a_longer_turn_leaves_room_for_as_many_short_messages)
{
    service s = busy_service(64, 0, 1);

    s.backlog = ENDLESS;
    s.messages_per_second = 5000;
    for (uint64_t turn = UNMUX_TURN_NS; turn <= 2 * MS; turn *= 5) {
        start_service(&s, (pace){.clock = EXACT_CLOCK, .duration = turn});
        run_service(16000 * MS, run_turn); /* long enough to spend any credit saved up */
        assert_in_range(run_service(2000 * MS, run_turn).p99, 0, 3 * turn);
    }
}

TEST(a_chatty_connection_goes_ahead_of_streams_that_are_only_a_few_times_heavier)
{
    service s = busy_service(600, 250000, 1);

    s.messages_per_second = 5000;
    expect_promise(s, 93);
}
