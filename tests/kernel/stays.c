/* Each figure that unmux_queue.h gives for a list, a stay or a visit, tried from both sides. The
 * clock moves only when a connection works. */
#include "tests/test.h"
#include "unmux_queue.h"

#define T (UINT64_C(1) << 16) /* nanoseconds */
#define YOUTH (512 * T)
#define HEAD_START (512 * T)
#define SECOND UINT64_C(1000000000)
#define HOUR (3600 * SECOND)
#define foreach(item, ...)                                                                         \
    for (const uint64_t all_##item[] = {__VA_ARGS__}, *item = all_##item;                          \
         item < all_##item + sizeof all_##item / sizeof *item; item++)

/* It has no end of frames, unless it is `dry`. With a frame size of 0, a visit takes `visit_ns` and
 * spends nothing, so only the clock ends a stay. */
typedef struct connection {
    unmux_node node;
    size_t frame_size;
    uint64_t visit_ns, frame_ns, kib_ns;
    size_t most_bytes; /* in one visit, unless it is 0 */
    bool dry, fills;   /* after its next visit: it has no more; the output is full */

    size_t visits, stays, drained;
    unmux_budget grant;        /* its last */
    uint64_t stay, stay_of[4]; /* the time of its last stay, and of its first few */
} connection;

static connection crowd[8], *const a = crowd, *const b = crowd + 1, *const c = crowd + 2;
static connection *served;
static unmux_queue queue;
static uint64_t time_ns;

static uint64_t smaller(uint64_t x, uint64_t y)
{
    return x < y ? x : y;
}

static uint64_t now(void)
{
    return time_ns;
}

static uint64_t drain(connection *s, unmux_budget *budget)
{
    const size_t begun = s->drained % s->frame_size;
    const size_t bytes = smaller(smaller(budget->bytes, s->most_bytes ? s->most_bytes : SIZE_MAX),
                                 (uint64_t)budget->frames * s->frame_size - begun);
    const size_t frames = (begun + bytes - 1) / s->frame_size + 1;

    s->drained += bytes;
    budget->bytes -= bytes;
    budget->frames -= frames;
    return frames * s->frame_ns + bytes * s->kib_ns / 1024;
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    connection *s = context;

    s->grant = *budget;
    const uint64_t ns = s->visit_ns + (s->frame_size > 0 ? drain(s, budget) : 0);

    time_ns += ns;
    s->visits++;
    s->stays += s != served;
    s->stay = s == served ? s->stay + ns : ns;
    if (s->stays <= 4)
        s->stay_of[s->stays - 1] = s->stay;
    served = s;
    if (s->fills)
        unmux_queue_end_turn(&queue);
    return s->dry ? UNMUX_NEED_INPUT : UNMUX_YIELDED;
}

static void start(void)
{
    memset(crowd, 0, sizeof crowd);
    queue = (unmux_queue){0};
    served = NULL;
}

static void wake(connection *s)
{
    s->node.context = s;
    unmux_queue_wake(&queue, &s->node);
}

static void take_turns(int count)
{
    while (count-- > 0)
        unmux_queue_turn_for(&queue, T, now, serve);
}

/* A turn of one visit, which takes `ns`: at least T. Returns who got it. */
static connection *visit_for(uint64_t ns)
{
    for (size_t i = 0; i < sizeof crowd / sizeof *crowd; i++)
        crowd[i].visit_ns = ns;
    take_turns(1);
    for (size_t i = 0; i < sizeof crowd / sizeof *crowd; i++)
        crowd[i].visit_ns = 0;
    return served;
}

/* Takes those that have just woken through their looks and their fresh stays. */
static void make_young(int count)
{
    for (int i = 0; i < 2 * count; i++)
        visit_for(T);
}

static void start_two_young(void)
{
    start();
    wake(a);
    wake(b);
    make_young(2);
}

static void start_two_backlogs(void)
{
    start_two_young();
    visit_for(YOUTH);
    visit_for(T);
    visit_for(4 * T); /* which gives the young their whole head start back */
}

/* Only a backlog gets nothing beside a new message. */
static bool is_young(const connection *s)
{
    const size_t before = s->visits;

    wake(&crowd[7]);
    for (int i = 0; i < 8; i++)
        visit_for(T);
    return s->visits > before;
}

/* Runs until `s` has had a new stay, and returns its time. */
static uint64_t next_stay(const connection *s)
{
    for (const size_t before = s->stays; s->stays == before || served == s;)
        take_turns(1);
    return s->stay;
}

static uint64_t round_up(uint64_t amount, uint64_t step)
{
    return (amount + step - 1) / step * step;
}

static void assert_near(uint64_t amount, uint64_t aim)
{
    assert_in_range(amount, aim - aim / 20, aim + aim / 20);
}

/* ---- Stays ---- */

TEST(a_stay_ends_with_the_visit_that_completes_its_time)
{
    foreach (ns, T / 64, T / 4 - 1, T / 4, T - 1, T, 4 * T - 1, 4 * T) {
        start();
        a->visit_ns = b->visit_ns = *ns;
        wake(a);
        wake(b);
        take_turns(20);
        assert_int_equal(a->stay_of[0], smaller(4 * *ns, round_up(T, *ns)));
        assert_int_equal(a->stay_of[1], round_up(T / 4, *ns));
        assert_int_equal(a->stay_of[2], round_up(T, *ns));
        assert_int_equal(a->stay_of[3], round_up(T, *ns));

        start_two_backlogs();
        a->visit_ns = b->visit_ns = *ns;
        assert_int_equal(next_stay(a), round_up(4 * T, *ns));
        assert_int_equal(next_stay(a), round_up(4 * T, *ns));
    }
}

/* With no clock, T is the budget. */
TEST(a_counted_stay_ends_with_the_visit_that_completes_its_bytes_or_frames)
{
    foreach (size, 1, 64) {
        const unmux_budget budget = *size == 1 ? (unmux_budget){SIZE_MAX, T} : (unmux_budget){T, T};

        start();
        for (connection *s = a; s <= b; s++) {
            *s = (connection){.frame_size = *size, .most_bytes = 1, .visit_ns = 1};
            wake(s);
        }
        for (int i = 0; i < 5; i++)
            unmux_queue_turn(&queue, budget, serve);
        assert_int_equal(a->stay_of[0], 4);
        assert_near(a->stay_of[1], T / 4);
        assert_near(a->stay_of[2], T);
    }
}

TEST(a_budget_of_one_byte_or_one_frame_is_a_whole_stay)
{
    static const unmux_budget budgets[] = {{1, SIZE_MAX}, {SIZE_MAX, 1}};

    for (int i = 0; i < 2; i++) {
        start_two_young();
        a->frame_size = b->frame_size = 1;
        for (size_t count = 1; count <= 10; count++) {
            const connection *before = served;

            unmux_queue_turn(&queue, budgets[i], serve);
            assert_true(served != before);
            assert_int_equal(a->drained + b->drained, count);
        }
    }
}

TEST(a_backlog_that_gets_slower_has_twice_its_stay_to_drain_what_it_read)
{
    foreach (ns, T, 8 * T - 1, 8 * T) {
        start_two_backlogs();
        *a = (connection){.node = a->node, .frame_size = 100, .frame_ns = 100};
        b->visit_ns = T;
        take_turns(40);
        assert_near(next_stay(a), 4 * T);

        a->frame_ns = 0;
        a->visit_ns = *ns;
        a->most_bytes = 1;
        assert_int_equal(next_stay(a), round_up(8 * T, *ns));
    }
}

TEST(a_backlog_that_gets_faster_still_has_about_its_stay)
{
    foreach (percent, 10, 30, 50, 60, 70, 74, 76, 90) {
        start_two_backlogs();
        *a = (connection){.node = a->node, .frame_size = 100, .frame_ns = 100};
        b->visit_ns = T;
        take_turns(40);
        next_stay(a);
        a->frame_ns = *percent;
        assert_in_range(next_stay(a), 3 * T, 4 * T + T / 8);
    }
}

/* ---- Looks ---- */

TEST(a_look_is_4_frames_or_2_kib)
{
    foreach (size, 1, 511, 512, 513, 2048, 100000) {
        start();
        *a = (connection){.frame_size = *size, .fills = true};
        wake(a);
        take_turns(1);
        assert_int_equal(a->drained, smaller(4 * *size, 2048));
    }
}

static size_t look_in_parts(size_t frame_size, size_t part)
{
    start();
    *a = (connection){.frame_size = frame_size, .most_bytes = part};
    b->fills = true;
    wake(a);
    wake(b);
    take_turns(1);
    return a->drained;
}

TEST(a_look_in_parts_is_no_larger)
{
    assert_int_equal(look_in_parts(10, 30), 40);
    assert_int_equal(look_in_parts(100000, 1), 4);
    foreach (part, 512, 1024, 1536)
        assert_int_equal(look_in_parts(100000, *part), 2048);
    foreach (part, 511, 513, 1025, 2047)
        assert_in_range(look_in_parts(100000, *part), *part, 2048);
}

/* One that is woken goes ahead of the fresh, and one that is fresh goes ahead of the young. */
TEST(only_one_that_last_needed_more_than_a_look_wakes_as_fresh)
{
    for (size_t frames = 1; frames <= 6; frames++) {
        start();
        wake(a);
        while (a->visits < frames) {
            a->dry = a->visits + 1 == frames;
            a->fills = true;
            take_turns(1);
        }
        a->dry = a->fills = false;
        wake(b);
        make_young(1);
        wake(a);
        wake(c);
        assert_true(visit_for(T) == (frames <= 4 ? a : c));
        assert_true(visit_for(T) == (frames <= 4 ? c : a));
    }
}

/* ---- Order ---- */

TEST(the_top_two_lists_are_served_from_both_ends_and_the_young_in_rotation)
{
    connection *order[4][6];

    start();
    for (int i = 0; i < 6; i++)
        wake(&crowd[i]);
    for (int round = 0; round < 4; round++)
        for (int i = 0; i < 6; i++)
            order[round][i] = visit_for(T);
    for (int i = 0; i < 6; i++) {
        const int place = i % 2 ? 5 - i / 2 : i / 2;

        assert_true(order[0][i] == &crowd[place]);
        assert_true(order[1][i] == order[0][place]);
        assert_true(order[2][i] == order[1][i]);
        assert_true(order[3][i] == order[1][i]);
    }
}

TEST(a_higher_list_has_a_head_start_of_512_turns_and_then_half_of_the_time)
{
    foreach (ns, HEAD_START - 1, HEAD_START) {
        start_two_backlogs();
        wake(c);
        make_young(1);
        assert_true(visit_for(*ns) == c);
        assert_int_equal(visit_for(T) == c, *ns < HEAD_START);
        c->visits = 0;
        for (int i = 0; i < 100; i++)
            visit_for(T);
        assert_int_equal(c->visits, 50);
    }
}

TEST(work_with_nobody_below_uses_none_of_the_head_start)
{
    start();
    wake(a);
    visit_for(HEAD_START);
    visit_for(HEAD_START);
    wake(b);
    assert_true(visit_for(T) == b);
    assert_true(visit_for(T) == b);
}

/* ---- Youth ---- */

/* The work before both were young counts a 64th. */
TEST(youth_lasts_512_turns_of_work)
{
    foreach (ns, YOUTH - 1, YOUTH) {
        start_two_young();
        const connection *first = visit_for(*ns - 4 * T / 64);

        assert_int_equal(is_young(first), *ns < YOUTH);
    }
}

/* An hour is a stalled process or a clock that jumped, and counts as 512 turns. */
TEST(alone_it_lasts_64_times_as_long)
{
    foreach (step, YOUTH, HOUR) {
        foreach (last, YOUTH - 1, YOUTH) {
            start();
            wake(a);
            for (int i = 1; i < 64; i++)
                visit_for(*step);
            visit_for(*last);
            assert_int_equal(is_young(a), *last < YOUTH);
        }
    }
}

TEST(one_whose_youth_is_over_does_not_age_the_others_with_its_last_stay)
{
    start_two_young();
    visit_for(YOUTH / 2 - 4 * T / 64);
    wake(c);
    make_young(1);
    visit_for(YOUTH / 2 - 2 * T);
    visit_for(YOUTH * 3 / 4);
    assert_true(visit_for(T) == c);
    assert_true(is_young(c));
}

/* ---- Visits ---- */

static unmux_budget steady_grant(connection like)
{
    start();
    *a = like;
    wake(a);
    take_turns(20);
    size_t bytes = 0, frames = 0;

    for (int i = 0; i < 40; i++) { /* the last of a stay may be smaller */
        take_turns(1);
        bytes = a->grant.bytes > bytes ? a->grant.bytes : bytes;
        frames = a->grant.frames > frames ? a->grant.frames : frames;
    }
    return (unmux_budget){bytes, frames};
}

TEST(a_visit_aims_at_a_quarter_of_a_turn_with_1_to_128_frames)
{
    foreach (frames, 2, 7, 50, 128, 1000)
        assert_in_range(
            steady_grant((connection){.frame_size = 100, .frame_ns = T / 4 / *frames}).frames,
            smaller(*frames, 128), smaller(*frames + 1, 128));
    assert_int_equal(steady_grant((connection){.frame_size = 100, .frame_ns = 9 * T}).frames, 1);
}

TEST(so_does_a_visit_inside_one_huge_frame)
{
    const uint64_t kib_ns = 128, one = 2 * kib_ns; /* S: the smallest visit is a look */
    const size_t bytes = steady_grant((connection){.frame_size = 1 << 30, .kib_ns = kib_ns}).bytes;

    assert_in_range(bytes * kib_ns / 1024, T / 4, T / 4 + 4 * one);
}

TEST(small_costly_frames_are_read_2_kib_at_a_time)
{
    start();
    *a = (connection){.frame_size = 100, .frame_ns = 9 * T};
    wake(a);
    for (int i = 0; i < 20; i++) {
        take_turns(1);
        assert_int_equal(a->grant.bytes, 2048);
    }
}

TEST(one_long_visit_is_enough_to_learn_that_costs_have_risen)
{
    foreach (frames, 16, 12, 2) {
        steady_grant((connection){.frame_size = 100, .frame_ns = 10});
        a->frame_ns = T / 4 / *frames;
        a->fills = true;
        take_turns(1);
        assert_int_equal(a->grant.frames, 128);
        take_turns(1);
        assert_in_range(a->grant.frames, *frames, *frames + 1);
    }
}

/* ---- Turns ---- */

TEST(a_turn_ends_with_the_visit_that_completes_its_duration)
{
    static const uint64_t durations[][2] = {
        {0, UNMUX_TURN_NS}, {1, 1}, {T, T}, {SECOND, SECOND}, {SECOND + 1, SECOND}, {HOUR, SECOND}};

    for (size_t i = 0; i < sizeof durations / sizeof *durations; i++) {
        const uint64_t duration = durations[i][1];

        for (uint64_t early = 0; early < smaller(2, duration); early++) {
            start();
            a->visit_ns = duration - early;
            wake(a);
            unmux_queue_turn_for(&queue, durations[i][0], now, serve);
            assert_int_equal(a->visits, 1 + early);
        }
    }
}

TEST(a_still_clock_ends_a_turn_after_32_bytes_or_half_a_frame_a_nanosecond)
{
    foreach (size, 1, 1 << 30) {
        start();
        a->frame_size = *size;
        wake(a);
        take_turns(1);
        assert_int_equal(a->drained, *size == 1 ? T / 2 : 32 * T);
    }
}

TEST(a_count_of_0_frames_stands_for_its_default)
{
    start();
    wake(a);
    unmux_queue_turn(&queue, (unmux_budget){0, 0}, serve);
    assert_int_equal(a->visits, UNMUX_TURN_FRAMES);
}

/* The output takes two bytes, and then one. What that one cost shows in the youth that is left. */
TEST(behind_a_full_output_a_byte_costs_its_part_of_a_wait_of_1_to_512_turns)
{
    static const uint64_t waits[][2] = {{0, T}, {100 * T, 100 * T}, {HOUR, 512 * T}};

    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
        foreach (ns, YOUTH - 1, YOUTH) {
            start_two_young();
            a->fills = b->fills = true;
            a->frame_size = b->frame_size = a->most_bytes = b->most_bytes = 2;
            visit_for(T);
            visit_for(T);
            time_ns += waits[i][0];
            a->most_bytes = b->most_bytes = 1;
            take_turns(1);

            a->fills = b->fills = false;
            a->frame_size = b->frame_size = 0;
            const connection *first = visit_for(*ns - 4 * T / 64 - 2 * T - waits[i][1] / 2);

            assert_int_equal(is_young(first), *ns < YOUTH);
        }
    }
}
