/* Whole messages, and loads that change, beside backlogs on the simulated loop. */
#include "fuzz/model/service.h"
#include "tests/test.h"

#define TURN UNMUX_TURN_NS
#define SECOND (1000 * MS)
#define LONGEST_MESSAGE (10 * MS) /* of work; a longer one slows down */

enum {
    FRAME = 100 /* bytes */
};

static const size_t crowds[] = {64, 640, 9000};
static service crowd;
static traffic light;
static sender quiet;

static void run_for(uint64_t duration)
{
    run_service(duration, run_turn);
}

static void start(size_t stream_count, uint64_t frame_ns, uint64_t backlog)
{
    crowd = (service){.streams = stream_count,
                      .backlog = backlog,
                      .busy = {.frame_size = FRAME, .call_ns = frame_ns, .read_ns = US}};
    light = (traffic){.frame_size = FRAME, .call_ns = 100, .read_ns = US};
    quiet = (sender){.traffic = &light};
    start_service(&crowd, (pace){.clock = EXACT_CLOCK});
}

/* The backlogs stand for so long that they no longer compete for the lane. */
static void settle(size_t backlogs, uint64_t frame_ns)
{
    start(backlogs, frame_ns, ENDLESS);
    run_for(2 * SECOND);
}

/* The wait for a message that just misses a turn. */
static uint64_t send_message(size_t frames)
{
    const uint64_t sent = turns.time;

    run_turn();
    send_bytes(&quiet, frames * light.frame_size);
    while (quiet.drained < quiet.sent)
        run_turn();
    return quiet.served_at - sent;
}

/* The worst wait of a connection that sends a line every millisecond. */
static uint64_t send_lines(uint64_t duration)
{
    uint64_t worst = 0;

    for (uint64_t due = turns.time, end = due + duration; turns.time < end; run_turn()) {
        for (; due <= turns.time; due += MS)
            send_bytes(&quiet, FRAME);
        const uint64_t behind = (quiet.sent - quiet.drained) / FRAME;

        if (behind > 0 && turns.time - (due - behind * MS) > worst)
            worst = turns.time - (due - behind * MS);
    }
    return worst + TURN; /* it was served in the turn that followed */
}

static void forget_shares(void)
{
    for (size_t i = 0; i < crowd.streams; i++)
        streams[i].work = 0;
}

/* On a new connection, and on the same one 100 ms later. */
static void expect_quick(size_t frames, uint64_t work)
{
    if (work > LONGEST_MESSAGE)
        return;
    run_for(16 * work); /* messages may have only a part of the loop */
    quiet.member = (member){0};
    assert_in_range(send_message(frames), work, 3 * (TURN + work) + 100 * US);
    run_for(100 * MS);
    assert_in_range(send_message(frames), work, 3 * (TURN + work) + 100 * US);
}

TEST(a_message_waits_for_its_own_work_whatever_the_crowd)
{
    static const size_t sizes[] = {1, 4, 5, 40, 1000, 10000};
    static const uint64_t costs[] = {100, 2 * US, 50 * US};

    for (size_t i = 0; i < COUNT(crowds); i++) {
        settle(crowds[i], US);
        for (size_t cost = 0; cost < COUNT(costs); cost++) {
            light.call_ns = costs[cost];
            for (size_t size = 0; size < COUNT(sizes); size++)
                expect_quick(sizes[size], sizes[size] * costs[cost]);
        }
        assert_in_range(loop.most_buffers, 1, 2);
        if (crowds[i] <= 640)
            assert_in_range(least_share(), 80, 100);
    }
}

TEST(so_does_one_huge_frame_and_it_stretches_no_turn)
{
    settle(640, US);
    for (light.kib_ns = 100; light.kib_ns <= 10 * US; light.kib_ns *= 10)
        for (light.frame_size = 16384; light.frame_size <= 16 << 20; light.frame_size *= 32)
            expect_quick(1, (light.frame_size - UNMUX_HEADER_SIZE) * light.kib_ns / 1024);
    assert_in_range(loop.longest_turn, TURN, 3 * TURN);
}

TEST(a_sink_with_a_price_for_each_call_is_not_fed_crumbs)
{
    settle(64, US);
    light.frame_size = 16384;
    for (light.call_ns = 2 * US; light.call_ns <= 50 * US; light.call_ns *= 5)
        for (size_t frames = 10; frames <= 1000; frames *= 10)
            expect_quick(frames, frames * light.call_ns);
}

TEST(cheap_frames_leave_no_buffers_either)
{
    for (size_t i = 0; i < COUNT(crowds); i++) {
        settle(crowds[i], 100);
        run_for(100 * MS);
        expect_quick(1000, 100 * US);
        assert_in_range(loop.most_buffers, 1, 2);
    }
}

TEST(a_burst_or_a_pause_is_soon_forgotten)
{
    for (size_t i = 0; i < COUNT(crowds); i++) {
        start(crowds[i], 2 * US, ENDLESS);
        send_lines(3 * SECOND); /* the crowd is a burst too */
        assert_in_range(send_lines(100 * MS), 0, 3 * TURN);
        for (size_t lines = 300; lines <= 300000; lines *= 10) {
            send_bytes(&quiet, lines * FRAME);
            send_lines(lines < 100000 ? 100 * MS : SECOND);
            assert_in_range(send_lines(100 * MS), 0, 3 * TURN);

            turns.time += lines / 10 * MS;
            send_bytes(&quiet, lines / 10 * FRAME);
            send_lines(100 * MS);
            assert_in_range(send_lines(100 * MS), 0, 3 * TURN);
        }
    }
}

static void change_to(size_t frame_size, uint64_t frame_ns, uint64_t kib_ns)
{
    const uint64_t call = frame_ns + (frame_size < 65536 ? frame_size : 65536) * kib_ns / 1024;

    crowd.busy =
        (traffic){.frame_size = frame_size, .read_ns = US, .call_ns = frame_ns, .kib_ns = kib_ns};
    loop.longest_turn = 0;
    run_for(300 * MS);
    assert_in_range(loop.longest_turn, TURN, TURN + 128 * (call + US));

    forget_shares();
    assert_in_range(send_lines(40 * MS), 0, 3 * TURN + call);
    assert_in_range(least_share(), 80, 100);
}

TEST(costs_and_sizes_may_change_a_thousandfold_either_way)
{
    settle(16, 20);
    change_to(FRAME, 20 * US, 0);
    change_to(FRAME, 20, 0);
    change_to(32, 20, 500);
    change_to(32000, 20, 500);
    change_to(32, 20, 500);
    change_to(1000, 20, 40);
    change_to(1000, 20, 40 * US);
    change_to(1000, 20, 40);
}

TEST(a_stream_of_new_connections_is_quick_and_leaves_the_backlogs_their_shares)
{
    settle(64, US);
    forget_shares();
    for (size_t i = 0; i < 5000; i++) {
        const size_t frames = 1 + i * 37 % 1000;

        quiet.member = (member){0};
        assert_in_range(send_message(frames), 0, 3 * (TURN + frames * 100) + 100 * US);
        run_for(8 * frames * 100);
    }
    assert_in_range(least_share(), 80, 100);
}

/* Whether a slice is shorter or longer than the output is large. */
TEST(a_slow_output_is_shared_equally_and_a_message_goes_ahead)
{
    static const uint64_t costs[] = {100, US, 3 * US, 4 * US, 6 * US, 9 * US, 50 * US};

    for (size_t cost = 0; cost < COUNT(costs); cost++) {
        uint64_t least = UINT64_MAX;
        uint64_t most = 1;

        start(50, costs[cost], ENDLESS);
        limit_output(4096, 4096 * SECOND / 100000);
        run_for(SECOND);
        for (const uint64_t end = turns.time + 10 * SECOND; turns.time < end; run_for(300 * MS))
            assert_in_range(send_message(10), 0, 100 * MS);
        for (size_t i = 0; i < 50; i++) {
            assert_in_range(streams[i].longest_gap, 0, 6 * SECOND);
            assert_in_range(turns.time - streams[i].served_at, 0, 6 * SECOND);
            least = MIN(least, streams[i].drained);
            most = MAX(most, streams[i].drained);
        }
        assert_in_range(100 * least / most, 80, 100);
    }
}

TEST(a_message_that_is_too_long_for_the_lane_still_gets_a_backlogs_share)
{
    settle(64, US);
    light.call_ns = 50 * US;
    assert_in_range(send_message(4000), 200 * MS, 65 * (200 * MS));
}

TEST(a_connection_that_was_the_only_work_of_an_idle_loop_still_counts_as_quiet)
{
    start(16, 2 * US, 0);
    light.call_ns = US;
    send_lines(3 * SECOND);
    for (size_t i = 0; i < 16; i++)
        send_bytes(&streams[i], ENDLESS);
    run_for(200 * MS);
    assert_in_range(send_lines(100 * MS), 0, 3 * TURN);
}
