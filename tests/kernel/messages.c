/* Whole messages, and loads that change, beside backlogs on the simulated loop. */
#include "fuzz/model/loop.h"
#include "tests/test.h"

#define TURN (50 * US)
#define SECOND (1000 * MS)
#define LONGEST_MESSAGE (10 * MS) /* of work; a longer one slows down */
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum {
    MOST = 9000,
    FRAME = 100 /* bytes */
};

static const size_t crowds[] = {64, 640, MOST};
static sender busy[MOST], quiet;
static traffic heavy, light;

static void run_for(uint64_t duration)
{
    for (const uint64_t end = turns.time + duration; turns.time < end;)
        run_turn();
}

static void start(size_t backlogs, uint64_t frame_ns)
{
    heavy = (traffic){.frame_size = FRAME, .call_ns = frame_ns, .read_ns = US};
    light = (traffic){.frame_size = FRAME, .call_ns = 100, .read_ns = US};
    quiet = (sender){.traffic = &light};
    start_loop((pace){.clock = EXACT_CLOCK, .duration = TURN});
    for (size_t i = 0; i < MOST; i++) {
        busy[i] = (sender){.traffic = &heavy};
        if (i < backlogs)
            send_bytes(&busy[i], ENDLESS);
    }
}

/* Until the backlogs have stood for so long that they no longer compete for the lane. */
static void settle(void)
{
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

static void forget_shares(size_t backlogs)
{
    for (size_t i = 0; i < backlogs; i++)
        busy[i].work = 0;
}

static uint64_t time_of(const sender *s)
{
    return s->work;
}

static uint64_t bytes_of(const sender *s)
{
    return s->drained;
}

static void expect_equal(uint64_t (*share_of)(const sender *), size_t backlogs)
{
    uint64_t least = UINT64_MAX, most = 0;

    for (size_t i = 0; i < backlogs; i++) {
        const uint64_t share = share_of(&busy[i]);

        least = share < least ? share : least;
        most = share > most ? share : most;
    }
    assert_in_range(least, most - most / 5, most);
    assert_true(least > 0);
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

    for (const size_t *crowd = crowds; crowd < crowds + COUNT(crowds); crowd++) {
        start(*crowd, US);
        settle();
        for (size_t cost = 0; cost < COUNT(costs); cost++) {
            light.call_ns = costs[cost];
            for (size_t size = 0; size < COUNT(sizes); size++)
                expect_quick(sizes[size], sizes[size] * costs[cost]);
        }
        assert_in_range(loop.most_buffers, 1, 2);
        if (*crowd <= 640)
            expect_equal(time_of, *crowd);
    }
}

TEST(so_does_one_huge_frame_and_it_stretches_no_turn)
{
    start(640, US);
    settle();
    for (light.kib_ns = 100; light.kib_ns <= 10 * US; light.kib_ns *= 10)
        for (light.frame_size = 16384; light.frame_size <= 16 << 20; light.frame_size *= 32)
            expect_quick(1, (light.frame_size - UNMUX_HEADER_SIZE) * light.kib_ns / 1024);
    assert_in_range(loop.longest_turn, TURN, 3 * TURN);
}

TEST(a_sink_with_a_price_for_each_call_is_not_fed_crumbs)
{
    start(64, US);
    settle();
    light.frame_size = 16384;
    for (light.call_ns = 2 * US; light.call_ns <= 50 * US; light.call_ns *= 5)
        for (size_t frames = 10; frames <= 1000; frames *= 10)
            expect_quick(frames, frames * light.call_ns);
}

TEST(cheap_frames_leave_no_buffers_either)
{
    for (const size_t *crowd = crowds; crowd < crowds + COUNT(crowds); crowd++) {
        start(*crowd, 100);
        settle();
        run_for(100 * MS);
        expect_quick(1000, 100 * US);
        assert_in_range(loop.most_buffers, 1, 2);
    }
}

TEST(a_burst_or_a_pause_is_soon_forgotten)
{
    for (const size_t *crowd = crowds; crowd < crowds + COUNT(crowds); crowd++) {
        start(*crowd, 2 * US);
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

    heavy =
        (traffic){.frame_size = frame_size, .read_ns = US, .call_ns = frame_ns, .kib_ns = kib_ns};
    loop.longest_turn = 0;
    run_for(300 * MS);
    assert_in_range(loop.longest_turn, TURN, TURN + 128 * (call + US));

    forget_shares(16);
    assert_in_range(send_lines(40 * MS), 0, 3 * TURN + call);
    expect_equal(time_of, 16);
}

TEST(costs_and_sizes_may_change_a_thousandfold_either_way)
{
    start(16, 20);
    settle();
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
    start(64, US);
    settle();
    forget_shares(64);
    for (size_t i = 0; i < 5000; i++) {
        const size_t frames = 1 + i * 37 % 1000;

        quiet.member = (member){0};
        assert_in_range(send_message(frames), 0, 3 * (TURN + frames * 100) + 100 * US);
        run_for(8 * frames * 100);
    }
    expect_equal(time_of, 64);
}

/* Whether a slice is shorter or longer than the output is large. */
TEST(a_slow_output_is_shared_equally_and_a_message_goes_ahead)
{
    static const uint64_t costs[] = {100, US, 3 * US, 4 * US, 6 * US, 9 * US, 50 * US};

    for (size_t cost = 0; cost < COUNT(costs); cost++) {
        start(50, costs[cost]);
        limit_output(4096, 4096 * SECOND / 100000);
        run_for(SECOND);
        for (const uint64_t end = turns.time + 10 * SECOND; turns.time < end; run_for(300 * MS))
            assert_in_range(send_message(10), 0, 100 * MS);
        for (size_t i = 0; i < 50; i++) {
            assert_in_range(busy[i].longest_gap, 0, 6 * SECOND);
            assert_in_range(turns.time - busy[i].served_at, 0, 6 * SECOND);
        }
        expect_equal(bytes_of, 50);
    }
}

TEST(a_message_that_is_too_long_for_the_lane_still_gets_a_backlogs_share)
{
    start(64, US);
    settle();
    light.call_ns = 50 * US;
    assert_in_range(send_message(4000), 200 * MS, 65 * (200 * MS));
}

TEST(a_connection_that_was_the_only_work_of_an_idle_loop_still_counts_as_quiet)
{
    start(0, 2 * US);
    light.call_ns = US;
    send_lines(3 * SECOND);
    for (size_t i = 0; i < 16; i++)
        send_bytes(&busy[i], ENDLESS);
    run_for(200 * MS);
    assert_in_range(send_lines(100 * MS), 0, 3 * TURN);
}
