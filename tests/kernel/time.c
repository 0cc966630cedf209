/* Examples of what the header says. fuzz/targets/time.c checks the rest. */
#include "tests/test.h"
#include "unmux_time.h"

#define SECOND INT64_C(1000000000)

static bool parse(const char *text, int64_t *nanoseconds)
{
    return unmux_parse_time((const uint8_t *)text, strlen(text), nanoseconds);
}

TEST(a_timestamp_gives_its_instant)
{
    static const struct {
        const char *text;
        int64_t nanoseconds;
    } cases[] = {
        {"2026-01-02T03:04:05Z", 1767323045 * SECOND},
        {"2026-01-02T03:04:05.25Z", 1767323045 * SECOND + SECOND / 4},
        {"2026-01-01T20:04:05-07:00", 1767323045 * SECOND},
        {"2026-01-02T08:49:05.123456789+05:45", 1767323045 * SECOND + 123456789},
        {"1970-01-01T00:00:01Z task=one ", SECOND},
        {"2024-02-29T00:00:00Z", 1709164800 * SECOND},
        {"2000-02-29T00:00:00Z", 951782400 * SECOND},
        {"2100-03-01T00:00:00Z", 4107542400 * SECOND},
        {"1969-12-31T23:59:59.999999999Z", -1},
        {"2262-04-11T23:47:16.854775807Z", INT64_MAX},
        {"1677-09-21T00:12:43.145224192Z", INT64_MIN},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        int64_t got = 1;

        if (!parse(cases[i].text, &got) || got != cases[i].nanoseconds)
            fail_msg("%s was refused or misread", cases[i].text);
    }
}

/* The fuzz target's seeds step over the ends of every other field. */
TEST(a_time_that_does_not_exist_or_fit_is_refused)
{
    static const char *const bad[] = {
        "2026-04-31T03:04:05Z",           "2100-02-29T03:04:05Z",
        "2016-12-31T23:59:60Z",           "2026-01-02T03:04:05.1234567890Z",
        "2026-01-02T03:04:05+0100",       "2026-01-02T03:04:05Zx",
        "2262-04-11T23:47:16.854775808Z", "1677-09-21T00:12:43.145224191Z",
    };

    for (size_t i = 0; i < COUNT(bad); i++) {
        int64_t got = 1;

        if (parse(bad[i], &got) || got != 1)
            fail_msg("%s was accepted", bad[i]);
    }
}
