#include "tests/test.h"
#include "unmux_time.h"

#define SECOND INT64_C(1000000000)

static void expect(const char *text, int64_t nanoseconds)
{
    int64_t got = 1;

    if (!unmux_parse_time((const uint8_t *)text, strlen(text), &got))
        fail_msg("%s was refused", text);
    assert_int_equal(got, nanoseconds);
}

static void refuse(const char *text, size_t size)
{
    int64_t got = 1;

    if (unmux_parse_time((const uint8_t *)text, size, &got))
        fail_msg("%.*s was accepted", (int)size, text);
    assert_int_equal(got, 1);
}

TEST(every_spelling_gives_the_same_instant)
{
    expect("2026-01-02T03:04:05Z", 1767323045 * SECOND);
    expect("2026-01-02T03:04:05.000000007Z", 1767323045 * SECOND + 7);
    expect("2026-01-02T03:04:05.25Z", 1767323045 * SECOND + SECOND / 4);
    expect("2026-01-01T20:04:05-07:00", 1767323045 * SECOND);
    expect("2026-01-02T08:49:05.123456789+05:45", 1767323045 * SECOND + 123456789);
}

TEST(a_prefix_can_be_passed_as_it_is)
{
    expect("1970-01-01T00:00:01Z ", SECOND);
    expect("1970-01-01T00:00:01Z task=one ", SECOND);
}

TEST(leap_days_follow_the_calendar)
{
    expect("2024-02-29T00:00:00Z", 1709164800 * SECOND);
    expect("2000-02-29T00:00:00Z", 951782400 * SECOND);
    expect("2100-03-01T00:00:00Z", 4107542400 * SECOND);
}

TEST(the_whole_range_of_64_bits_is_reached)
{
    expect("1969-12-31T23:59:59.999999999Z", -1);
    expect("2262-04-11T23:47:16.854775807Z", INT64_MAX);
    expect("1677-09-21T00:12:43.145224192Z", INT64_MIN);
}

TEST(a_bad_timestamp_is_refused)
{
    static const char *const bad[] = {"2026-00-02T03:04:05Z",
                                      "2026-13-02T03:04:05Z",
                                      "2026-01-00T03:04:05Z",
                                      "2026-04-31T03:04:05Z",
                                      "2026-12-32T03:04:05Z",
                                      "2026-02-29T03:04:05Z",
                                      "2100-02-29T03:04:05Z",
                                      "2026-01-02T24:04:05Z",
                                      "2026-01-02T03:60:05Z",
                                      "2016-12-31T23:59:60Z",
                                      "2026-01-02 03:04:05Z",
                                      "2026-01-02T03:04:05.Z",
                                      "2026-01-02T03:04:05.1234567890Z",
                                      "2026-01-02T03:04:05+24:00",
                                      "2026-01-02T03:04:05+01:60",
                                      "2026-01-02T03:04:05+0100",
                                      "2026-01-02T03:04:05Zx",
                                      "0001-01-01T00:00:00Z",
                                      "2262-04-11T23:47:16.854775808Z",
                                      "1677-09-21T00:12:43.145224191Z"};

    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        refuse(bad[i], strlen(bad[i]));
}

TEST(a_cut_timestamp_is_refused)
{
    static const char whole[] = "2026-01-02T08:49:05.123456789+05:45";

    refuse(NULL, 0);
    for (size_t size = 0; size < strlen(whole); size++)
        refuse(whole, size);
}
