/* The queue under whole loads, in a simulated event loop on a virtual clock. A poll and a visit
 * cost a microsecond each, and 100 quiet connections share a probe every 200 microseconds. */
#include <stdlib.h>

#include "tests/test.h"
#include "unmux_queue.h"

#define US UINT64_C(1000)
#define MS (1000 * US)
#define RUN (4000 * MS)
#define TURN (50 * US)
#define PROBE_EVERY (200 * US)
#define ENDLESS (SIZE_MAX / 2)

enum {
    QUIET = 100,
    MOST = 10000,
    PROBES = RUN / PROBE_EVERY,
    FRAME = 100 /* bytes */
};

typedef struct connection {
    unmux_node node;
    size_t frames, served; /* waiting, and done */
    uint64_t frame_ns, time;
} connection;

typedef struct load {
    size_t connections, frames; /* each gets that many at the start, */
    uint64_t every;             /* and again this often, unless it is 0 */
    uint64_t frame_ns, eighth_ns;
    size_t flood;   /* the frames of a new connection that comes every microsecond */
    size_t message; /* the frames of a probe, less 1 */
    bool counted;
    unmux_clock *clock;
} load;

static connection busy[MOST], quiet[QUIET], flood[MOST];
static unmux_queue queue;
static size_t probes, probe_frames;
static uint64_t now, waits[PROBES], longest_turn;

static uint64_t true_clock(void)
{
    return now;
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    connection *c = context;
    const size_t allowed =
        budget->frames < budget->bytes / FRAME ? budget->frames : budget->bytes / FRAME;
    const size_t frames = c->frames < allowed ? c->frames : allowed;
    const uint64_t cost = US + frames * c->frame_ns;

    now += cost;
    c->time += cost;
    budget->frames -= frames;
    budget->bytes -= frames > 0 || c->frames == 0 ? frames * FRAME : budget->bytes;
    for (size_t i = 0; i < frames && c >= quiet && c < quiet + QUIET; i++) {
        const size_t probe = (c->served + i) / probe_frames * QUIET + (size_t)(c - quiet);

        waits[probe] = now - probe * PROBE_EVERY;
    }
    c->served += frames;
    c->frames -= frames;
    return c->frames > 0 ? UNMUX_YIELDED : UNMUX_NEED_INPUT;
}

static void send(connection *c, size_t frames, uint64_t frame_ns)
{
    c->node.context = c;
    c->frames += frames;
    c->frame_ns = frame_ns;
    unmux_queue_wake(&queue, &c->node);
}

static int by_size(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void send_probes(void)
{
    for (; probes * PROBE_EVERY <= now; probes++)
        send(&quiet[probes % QUIET], probe_frames, 100);
}

static void send_burst(load l)
{
    for (size_t i = 0; i < l.connections; i++) {
        if (i == l.connections / 2)
            send_probes(); /* the worst place in a crowd */
        send(&busy[i], l.frames, i % 8 == 0 && l.eighth_ns ? l.eighth_ns : l.frame_ns);
    }
}

static void run(load l)
{
    size_t opened = 0;
    uint64_t next_burst = 0, next_open = 0;

    probes = 0;
    probe_frames = l.message + 1;
    memset(busy, 0, sizeof busy);
    memset(quiet, 0, sizeof quiet);
    memset(flood, 0, sizeof flood);
    memset(waits, 0xff, sizeof waits);
    memset(&queue, 0, sizeof queue);
    for (now = longest_turn = 0; now < RUN; now += US) {
        if (now >= next_burst) {
            send_burst(l);
            next_burst += l.every > 0 ? l.every : RUN;
        }
        send_probes();
        for (; l.flood > 0 && next_open <= now; next_open += US) {
            connection *c = &flood[opened % MOST];

            if (c->frames == 0) { /* or else it is turned away */
                *c = (connection){0};
                send(c, l.flood, l.frame_ns);
                opened++;
            }
        }
        const uint64_t start = now;
        if (l.counted)
            unmux_queue_turn(&queue, (unmux_budget){UNMUX_TURN_BYTES, UNMUX_TURN_FRAMES}, serve);
        else
            unmux_queue_turn_for(&queue, TURN, l.clock ? l.clock : true_clock, serve);
        longest_turn = now - start > longest_turn ? now - start : longest_turn;
    }
    for (size_t i = 0; i < PROBES; i++) /* one that was never answered counts at its age */
        waits[i] = waits[i] == UINT64_MAX ? now - i * PROBE_EVERY : waits[i];
    qsort(waits, PROBES, sizeof *waits, by_size);
}

#define P99 waits[PROBES * 99 / 100]
#define WORST waits[PROBES - 1]

/* The least time that a busy connection had, as a percentage of the most. */
static uint64_t least_share(size_t connections)
{
    uint64_t least = UINT64_MAX, most = 1;

    for (size_t i = 0; i < connections; i++) {
        least = busy[i].time < least ? busy[i].time : least;
        most = busy[i].time > most ? busy[i].time : most;
    }
    return 100 * least / most;
}

static void expect_quick_and_fair(load l, uint64_t worst)
{
    run(l);
    assert_in_range(P99, 0, 3 * TURN);
    assert_in_range(WORST, 0, worst);
    assert_in_range(least_share(l.connections), 80, 100);
}

TEST(backlogs_that_wake_together_cost_one_look_each)
{
    expect_quick_and_fair((load){.connections = 640, .frames = ENDLESS, .frame_ns = 100}, MS);
    run((load){.connections = MOST, .frames = ENDLESS, .frame_ns = 100});
    assert_in_range(P99, 0, 3 * TURN);
    assert_in_range(WORST, 0, 15 * MS);
    assert_in_range(least_share(MOST), 20, 100); /* the run is shorter than two rounds */
}

TEST(one_that_wakes_after_a_crowd_waits_for_neither_its_looks_nor_its_turns)
{
    run((load){.connections = MOST, .frames = ENDLESS, .frame_ns = US});
    assert_in_range(waits[PROBES - 10], 0, 3 * TURN);
    run((load){.connections = 640, .frames = ENDLESS, .frame_ns = 100, .message = 9});
    assert_in_range(waits[PROBES - 10], 0, 3 * TURN);
}

TEST(a_costly_sink_does_not_stretch_the_turn)
{
    expect_quick_and_fair((load){.connections = 64, .frames = ENDLESS, .frame_ns = 10 * US},
                          3 * MS);
    assert_in_range(longest_turn, TURN, 2 * TURN);
}

TEST(only_the_first_burst_delays_the_quiet)
{
    expect_quick_and_fair(
        (load){.connections = 640, .frames = 600, .every = 500 * MS, .frame_ns = US}, 4 * MS);
    assert_in_range(waits[PROBES - 2], 0, 3 * TURN);
    assert_int_equal(busy[0].served, 8 * 600);
}

TEST(shares_are_of_time_whatever_a_frame_costs)
{
    expect_quick_and_fair(
        (load){.connections = 64, .frames = ENDLESS, .frame_ns = 100, .eighth_ns = 50 * US},
        2 * MS);
}

TEST(a_flood_of_new_connections_leaves_the_backlog_a_quarter_of_the_loop)
{
    for (size_t frames = 1; frames <= 100; frames *= 10) {
        run((load){.connections = 1, .frames = ENDLESS, .frame_ns = 100, .flood = frames});
        assert_in_range(busy[0].time, RUN / 4, RUN);
    }
}

TEST(counted_turns_bound_the_wait_behind_backlogs_that_wake_together)
{
    run((load){.connections = 640, .frames = ENDLESS, .frame_ns = 100, .counted = true});
    assert_in_range(WORST, 0, 15 * MS);
    assert_in_range(least_share(640), 80, 100);
}

static uint64_t coarse_clock(void)
{
    return now - now % (4 * MS);
}

static uint64_t standing_clock(void)
{
    return 7;
}

static uint64_t jumping_clock(void)
{
    return now + now / (10 * MS) * 3600000 * MS;
}

static uint64_t backward_clock(void)
{
    return 0 - now;
}

static uint64_t wrapping_clock(void)
{
    return now - RUN / 2;
}

TEST(no_clock_makes_a_turn_endless_or_starves_anyone)
{
    static unmux_clock *const clocks[] = {coarse_clock, standing_clock, jumping_clock,
                                          backward_clock, wrapping_clock};

    for (size_t i = 0; i < sizeof clocks / sizeof *clocks; i++) {
        run((load){.connections = 64, .frames = ENDLESS, .frame_ns = 100, .clock = clocks[i]});
        assert_in_range(longest_turn, 0, 3 * MS);
        assert_in_range(WORST, 0, 30 * MS);
        assert_in_range(least_share(64), 50, 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(backlogs_that_wake_together_cost_one_look_each),
        cmocka_unit_test(one_that_wakes_after_a_crowd_waits_for_neither_its_looks_nor_its_turns),
        cmocka_unit_test(a_costly_sink_does_not_stretch_the_turn),
        cmocka_unit_test(only_the_first_burst_delays_the_quiet),
        cmocka_unit_test(shares_are_of_time_whatever_a_frame_costs),
        cmocka_unit_test(a_flood_of_new_connections_leaves_the_backlog_a_quarter_of_the_loop),
        cmocka_unit_test(counted_turns_bound_the_wait_behind_backlogs_that_wake_together),
        cmocka_unit_test(no_clock_makes_a_turn_endless_or_starves_anyone),
    };

    return cmocka_run_group_tests_name("loads", tests, NULL, NULL);
}
