/* The latency benchmark's advice, on figures that are given here and not measured. */
#include <stdlib.h>
#include <string.h>

#include "bench/latency/result.h"
#include "bench/latency/settings.h"
#include "tests/test.h"

struct settings settings;

static comparison measured;
static result *const idle = &measured.rows[0].median;
static result *const greedy = &measured.rows[1].median;
static result *const one_read = &measured.rows[2].median;
static result *const unmux = &measured.rows[3].median;

/* A quiet machine, on which every strategy is prompt and delivers everything, at 5 us a line. */
static void offer(uint64_t rate)
{
    static const strategy strategies[] = {
        {.label = "idle", .unloaded = true},
        {.label = "greedy", .order = 1, .advice = "[greedy]"},
        {.label = "one-read", .order = 2, .advice = "[one-read]"},
        {.label = "unmux", .order = 3, .advice = "[unmux]"},
    };

    settings =
        (struct settings){.rate = rate, .sink_ns = 5000, .probe_frames = 1, .target_us = 1000};
    measured = (comparison){.count = 4, .baseline = &measured.rows[1]};
    for (size_t i = 0; i < measured.count; i++)
        measured.rows[i] = (summary){
            strategies[i],
            .median = {.p99 = 90, .samples = 2000, .delivered = 1, .cpu_percent = 100},
            .low = {.cut = INFINITY, .busy_cut = INFINITY},
            .speed = {.median = 1},
        };
}

static void steal(double percent)
{
    for (size_t i = 0; i < measured.count; i++)
        measured.rows[i].median.stolen_percent = percent;
}

static const char *advice(void)
{
    static char text[2000];
    FILE *out = fmemopen(text, sizeof text, "w");

    print_advice(out, &measured);
    fclose(out);
    return text;
}

static void says(const char *words)
{
    if (!strstr(advice(), words))
        fail_msg("'%s' is not in: %s", words, advice());
}

static void names_no_strategy(void)
{
    assert_null(strchr(advice(), '['));
}

TEST(a_greedy_loop_will_do_when_it_is_prompt_even_through_noise)
{
    offer(48000);
    says("[greedy]");
    steal(30);
    says("[greedy]");
}

TEST(the_simplest_strategy_that_will_do_is_the_only_one_named)
{
    offer(150000);
    greedy->p99 = 9000;
    says("[one-read]");
    one_read->p99 = 3000;
    says("[unmux]");
    assert_ptr_equal(strchr(advice(), '['), strrchr(advice(), '['));
}

TEST(a_busy_machine_is_too_noisy_to_judge_a_light_load)
{
    offer(48000);
    steal(60);
    greedy->delivered = one_read->delivered = unmux->delivered = 0.7;
    says("too noisy to judge");
    names_no_strategy();
    unmux->delivered = 1; /* by luck */
    says("too noisy to judge");
}

TEST(so_is_one_that_is_late_with_no_load)
{
    offer(48000);
    idle->p99 = greedy->p99 = 4000;
    says("too noisy to judge");
}

TEST(a_load_that_needs_more_than_a_loop_is_too_much_on_any_machine)
{
    offer(400000);
    steal(60);
    says("One loop cannot keep up: these lines need 200%");
}

TEST(a_short_quiet_wait_is_shown_with_what_the_busy_lines_lost)
{
    offer(160000);
    greedy->p99 = one_read->p99 = 45000;
    unmux->delivered = 127000.0 / 160000;
    unmux->busy_p99 = 120000;
    says("No strategy both meets the target and keeps up");
    says("unmux: quiet p99 0.09 ms; delivers 79.4% of the offered lines, 120.00 ms late");
    says("greedy: quiet p99 45.00 ms; delivers 100.0% of the offered lines");
}

TEST(no_rate_or_backlog_is_named_that_was_not_measured)
{
    offer(45000);
    greedy->p99 = one_read->p99 = 20000;
    assert_null(strstr(advice(), "a second"));
    assert_null(strstr(advice(), "backlog"));
}

TEST(a_wait_that_the_run_cut_short_meets_no_target)
{
    offer(48000);
    measured.rows[1].low.cut = greedy->p99;
    says("[one-read]");
    says("greedy: quiet p99 over 0.09 ms");
}

TEST(a_p99_of_two_samples_is_no_ground_for_advice)
{
    offer(48000);
    greedy->samples = 2;
    says("too few to judge");
    names_no_strategy();
}

TEST(a_loop_is_blamed_for_falling_behind_only_if_it_was_busy)
{
    offer(190000);
    greedy->delivered = one_read->delivered = unmux->delivered = 0.9;
    says("One loop cannot keep up");
    greedy->cpu_percent = 40;
    says("its sender did not reach this rate");
}
