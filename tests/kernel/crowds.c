/* A quiet connection's wait while crowds of connections arrive, on the simulated loop. 100 quiet
 * connections share a probe every 200 microseconds. */
#include <stdlib.h>

#include "fuzz/model/loop.h"
#include "tests/test.h"

#define RUN (4000 * MS)
#define TURN (50 * US)
#define PROBE_EVERY (200 * US)

enum {
    QUIET = 100,
    MOST = 10000,
    PROBES = RUN / PROBE_EVERY,
    FRAME = 100 /* bytes */
};

typedef struct load {
    size_t connections;
    size_t frames;  /* each gets that many at the start, or no end of them if it is 0, */
    uint64_t every; /* and again this often, unless it is 0 */
    uint64_t frame_ns;
    uint64_t eighth_ns; /* for every eighth connection's frames, unless it is 0 */
    size_t flood;       /* the frames of a new connection that comes every microsecond */
    size_t message;     /* the frames of a probe, less 1 */
} load;

static sender busy[MOST], quiet[QUIET], flood[MOST];
static traffic usual, eighth, light;
static size_t probes, probe_size, answered[QUIET];
static uint64_t waits[PROBES];

static void time_probes(const visit *v)
{
    const sender *s = v->sender;

    if (s->traffic != &light)
        return;
    for (size_t *done = &answered[s - quiet]; *done < s->drained / probe_size; ++*done) {
        const size_t probe = *done * QUIET + (size_t)(s - quiet);

        waits[probe] = turns.time - probe * PROBE_EVERY;
    }
}

static int by_size(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void send_probes(void)
{
    for (; probes * PROBE_EVERY <= turns.time; probes++)
        send_bytes(&quiet[probes % QUIET], probe_size);
}

static void send_burst(load l)
{
    for (size_t i = 0; i < l.connections; i++) {
        if (i == l.connections / 2)
            send_probes(); /* the worst place in a crowd */
        send_bytes(&busy[i], l.frames > 0 ? l.frames * FRAME : ENDLESS);
    }
}

static void start(load l, clock_kind clock)
{
    usual = (traffic){.frame_size = FRAME, .frame_ns = l.frame_ns, .read_ns = US};
    eighth = light = usual;
    eighth.frame_ns = l.eighth_ns > 0 ? l.eighth_ns : l.frame_ns;
    light.frame_ns = 100;
    for (size_t i = 0; i < MOST; i++)
        flood[i] = busy[i] = (sender){.traffic = i % 8 == 0 ? &eighth : &usual};
    for (size_t i = 0; i < QUIET; i++)
        quiet[i] = (sender){.traffic = &light};
    probes = 0;
    probe_size = (l.message + 1) * FRAME;
    memset(answered, 0, sizeof answered);
    memset(waits, 0xff, sizeof waits);
    start_loop((pace){.clock = clock, .duration = TURN, .jump_every = 1000});
    loop.event_ns = loop.watch_ns = 0; /* so that every wait is the queue's doing */
    loop.after_visit = time_probes;
}

static void run_on(clock_kind clock, load l)
{
    size_t opened = 0;
    uint64_t next_burst = 0, next_open = 0;

    for (start(l, clock); turns.time < RUN; run_turn()) {
        if (turns.time >= next_burst) {
            send_burst(l);
            next_burst += l.every > 0 ? l.every : RUN;
        }
        send_probes();
        for (; l.flood > 0 && next_open <= turns.time; next_open += US) {
            sender *s = &flood[opened % MOST];

            if (!s->member.queued && s->drained == s->sent) { /* or else it is turned away */
                s->member = (member){0};
                send_bytes(s, l.flood * FRAME);
                opened++;
            }
        }
    }
    for (size_t i = 0; i < PROBES; i++) /* one that was never answered counts at its age */
        waits[i] = waits[i] == UINT64_MAX ? turns.time - i * PROBE_EVERY : waits[i];
    qsort(waits, PROBES, sizeof *waits, by_size);
}

static void run(load l)
{
    run_on(EXACT_CLOCK, l);
}

#define P99 waits[PROBES * 99 / 100]
#define WORST waits[PROBES - 1]

/* The least time that a busy connection had, as a percentage of the most. */
static uint64_t least_share(size_t connections)
{
    uint64_t least = UINT64_MAX, most = 1;

    for (size_t i = 0; i < connections; i++) {
        least = busy[i].work < least ? busy[i].work : least;
        most = busy[i].work > most ? busy[i].work : most;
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

TEST(backlogs_that_wake_together_cost_one_small_read_each)
{
    expect_quick_and_fair((load){.connections = 640, .frame_ns = 100}, MS);
    run((load){.connections = MOST, .frame_ns = 100});
    assert_in_range(P99, 0, 3 * TURN);
    assert_in_range(WORST, 0, 15 * MS);
    assert_in_range(least_share(MOST), 20, 100); /* the run is shorter than two rounds */
}

TEST(one_that_wakes_after_a_crowd_waits_for_none_of_it)
{
    run((load){.connections = MOST, .frame_ns = US});
    assert_in_range(waits[PROBES - 10], 0, 3 * TURN);
    run((load){.connections = 640, .frame_ns = 100, .message = 9});
    assert_in_range(waits[PROBES - 10], 0, 3 * TURN);
}

TEST(a_costly_sink_does_not_stretch_the_turn)
{
    expect_quick_and_fair((load){.connections = 64, .frame_ns = 10 * US}, 3 * MS);
    assert_in_range(loop.longest_turn, TURN, 2 * TURN);
}

TEST(only_the_first_burst_delays_the_quiet)
{
    expect_quick_and_fair(
        (load){.connections = 640, .frames = 600, .every = 500 * MS, .frame_ns = US}, 4 * MS);
    assert_in_range(waits[PROBES - 2], 0, 3 * TURN);
    assert_int_equal(busy[0].drained, 8 * 600 * FRAME);
}

TEST(shares_are_of_time_whatever_a_frame_costs)
{
    expect_quick_and_fair((load){.connections = 64, .frame_ns = 100, .eighth_ns = 50 * US}, 2 * MS);
}

TEST(a_flood_of_new_connections_leaves_a_backlog_at_least_an_equal_share)
{
    for (size_t frames = 1; frames <= 1000; frames *= 10) {
        run((load){.connections = 1, .frame_ns = 100, .flood = frames});
        assert_in_range(busy[0].work, RUN / MOST, RUN);
    }
}

TEST(counted_turns_bound_the_wait_behind_backlogs_that_wake_together)
{
    run_on(NO_CLOCK, (load){.connections = 640, .frame_ns = 100});
    assert_in_range(WORST, 0, 15 * MS);
    assert_in_range(least_share(640), 70, 100); /* the run has three or four rounds */
}

TEST(no_clock_makes_a_turn_endless_or_starves_anyone)
{
    for (clock_kind clock = COARSE_CLOCK; clock <= WRAPPING_CLOCK; clock++) {
        run_on(clock, (load){.connections = 64, .frame_ns = 100});
        assert_in_range(loop.longest_turn, 0, 3 * MS);
        assert_in_range(WORST, 0, 30 * MS);
        assert_in_range(least_share(64), 50, 100);
    }
}
