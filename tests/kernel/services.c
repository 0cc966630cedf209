/* Busy streams that have a rate, on the simulated loop: what a quiet message waits, and what the
 * streams get beside the queue's best simple rival. `make bench-promise` tries many more loads. */
#include "fuzz/model/service.h"
#include "tests/test.h"

#define LINE_NS (5 * US)

static service busy_service(size_t streams, double lines_per_second, size_t message_lines)
{
    return (service){.traffic = {.frame_size = 110, .read_ns = US, .frame_ns = LINE_NS},
                     .streams = streams,
                     .lines_per_second = lines_per_second,
                     .messages_per_second = message_lines > 1 ? 100 : 1000,
                     .message_lines = message_lines,
                     .warm_up_ns = 500 * MS,
                     .measured_ns = 1000 * MS};
}

static outcome run(service s, void (*pass)(void))
{
    start_loop((pace){.clock = EXACT_CLOCK});
    return run_service(&s, pass);
}

static void expect_promise(service s, uint64_t percent)
{
    const outcome rival = run(s, run_one_read);
    const outcome ours = run(s, run_turn);

    assert_in_range(ours.p99, 0, 3 * (UNMUX_TURN_NS + s.message_lines * s.traffic.frame_ns));
    assert_in_range(100 * ours.lines, percent * rival.lines, 110 * rival.lines);
    assert_in_range(loop.most_buffers, 0, 2);
}

TEST(the_queue_helps_from_an_idle_loop_to_a_swamped_one)
{
    for (size_t streams = 60; streams <= 600; streams *= 10) {
        expect_promise(busy_service(streams, 20000, 1), 99);
        expect_promise(busy_service(streams, 150000, 1), 99);
        expect_promise(busy_service(streams, 185000, 1), 99);
        expect_promise(busy_service(streams, 400000, 1), 93);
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
    expect_promise(s, 99);
    assert_true(run(s, run_turn).lateness < 10 * MS);
}

TEST(cheap_lines_are_not_read_one_at_a_time)
{
    service s = busy_service(400, 2000000, 1);

    s.traffic.frame_ns = 700;
    s.warm_up_ns = s.measured_ns = 300 * MS;
    expect_promise(s, 93);
}

TEST(backlogs_that_keep_running_dry_do_not_pass_for_quiet_connections)
{
    service s = busy_service(9000, 0, 1);

    s.traffic =
        (traffic){.frame_size = 4096, .socket_size = BUFFER_SIZE, .read_ns = US, .kib_ns = 100};
    s.messages_per_second = 5000;
    assert_in_range(run(s, run_turn).worst, 0, 3 * UNMUX_TURN_NS);
}

TEST(a_crowds_shares_are_even_from_its_first_second)
{
    service s = busy_service(640, 0, 1);

    s.warm_up_ns = 0;
    assert_true(run(s, run_turn).evenness > 0.8);
}

TEST(a_crowd_of_long_costly_lines_holds_few_buffers)
{
    service s = busy_service(640, 0, 1);

    s.traffic.frame_size = 3500;
    s.traffic.frame_ns = 10 * US;
    run(s, run_turn);
    assert_in_range(loop.most_buffers, 1, 2);
}

TEST(a_chatty_connection_goes_ahead_of_streams_that_are_only_a_few_times_heavier)
{
    service s = busy_service(600, 250000, 1);

    s.messages_per_second = 5000;
    expect_promise(s, 93);
}
