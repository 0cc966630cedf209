/* The quiet connections' waits while crowds of connections arrive, on the simulated loop. */
#include "fuzz/model/service.h"
#include "tests/test.h"

#define RUN (4000 * MS)
#define TURN UNMUX_TURN_NS

enum {
    FRAME = 100 /* bytes */
};

static service crowd;

static void start(clock_kind clock, size_t connections, uint64_t frame_ns)
{
    crowd = (service){.streams = connections,
                      .busy = {.frame_size = FRAME, .frame_ns = frame_ns, .read_ns = US},
                      .quiet = {.frame_size = FRAME, .frame_ns = 100, .read_ns = US},
                      .messages_per_second = 5000,
                      .message_lines = 1};
    start_service(&crowd, (pace){.clock = clock, .jump_every = 1000});
    loop.event_ns = loop.watch_ns = 0; /* so that every wait is the queue's doing */
}

static outcome wake_all(uint64_t bytes, uint64_t duration)
{
    for (size_t i = 0; i < crowd.streams; i++) {
        if (i == crowd.streams / 2)
            send_quiet_message(); /* the worst place in a crowd */
        send_bytes(&streams[i], bytes);
    }
    return run_service(duration, run_turn);
}

static void expect_backlogs(uint64_t p99, uint64_t worst, uint64_t share)
{
    const outcome o = wake_all(ENDLESS, RUN);

    assert_in_range(o.p99, 0, p99);
    assert_in_range(o.worst, 0, worst);
    assert_in_range(least_share(), share, 100);
}

TEST(backlogs_that_wake_together_cost_one_small_read_each)
{
    start(EXACT_CLOCK, 640, 100);
    expect_backlogs(3 * TURN, MS, 80);
    start(EXACT_CLOCK, MAX_STREAMS, 100);
    expect_backlogs(3 * TURN, 15 * MS, 20); /* the run is shorter than two rounds */
    start(NO_CLOCK, 640, 100);
    expect_backlogs(15 * MS, 15 * MS, 70); /* and this one has three or four */
}

TEST(a_costly_sink_does_not_stretch_the_turn)
{
    start(EXACT_CLOCK, 64, 10 * US);
    expect_backlogs(3 * TURN, 3 * MS, 80);
    assert_in_range(loop.longest_turn, TURN, 2 * TURN);
}

TEST(shares_are_of_time_whatever_a_frame_costs)
{
    static const traffic costly = {.frame_size = FRAME, .frame_ns = 50 * US, .read_ns = US};

    start(EXACT_CLOCK, 64, 100);
    for (size_t i = 0; i < crowd.streams; i += 8)
        streams[i].traffic = &costly;
    expect_backlogs(3 * TURN, 2 * MS, 80);
}

TEST(no_clock_makes_a_turn_endless_or_starves_anyone)
{
    for (clock_kind clock = COARSE_CLOCK; clock <= WRAPPING_CLOCK; clock++) {
        start(clock, 64, 100);
        expect_backlogs(30 * MS, 30 * MS, 50);
        assert_in_range(loop.longest_turn, 0, 3 * MS);
    }
}

TEST(only_the_first_burst_delays_the_quiet)
{
    start(EXACT_CLOCK, 640, US);
    assert_in_range(wake_all(600 * FRAME, 500 * MS).worst, 0, 4 * MS);
    for (int burst = 1; burst < 8; burst++)
        assert_in_range(wake_all(600 * FRAME, 500 * MS).worst, 0, 3 * TURN);
    assert_in_range(least_share(), 80, 100);
    assert_int_equal(streams[0].drained, 8 * 600 * FRAME);
}

TEST(a_crowds_shares_are_even_from_its_first_second)
{
    start(EXACT_CLOCK, 640, 5 * US);
    wake_all(ENDLESS, 1000 * MS);
    assert_in_range(least_share(), 81, 100);
}

TEST(a_crowd_of_long_costly_lines_holds_few_buffers)
{
    start(EXACT_CLOCK, 640, 10 * US);
    crowd.busy.frame_size = 3500;
    wake_all(ENDLESS, RUN);
    assert_in_range(loop.most_buffers, 1, 2);
}

/* A connection opens every microsecond, unless the next place is still taken. */
TEST(a_flood_of_new_connections_leaves_a_backlog_at_least_an_equal_share)
{
    for (size_t frames = 1; frames <= 1000; frames *= 10) {
        size_t opened = 0;

        start(EXACT_CLOCK, MAX_STREAMS, 100);
        send_bytes(&streams[0], ENDLESS);
        for (uint64_t due = 0; turns.time < RUN; run_turn()) {
            for (; due <= turns.time; due += US) {
                sender *s = &streams[1 + opened % (MAX_STREAMS - 1)];

                if (s->member.queued || s->drained < s->sent)
                    continue;
                s->member = (member){0};
                send_bytes(s, frames * FRAME);
                opened++;
            }
        }
        assert_in_range(streams[0].work, RUN / MAX_STREAMS, RUN);
    }
}
