/* unmux_parse_time() accepts exactly the timestamps that exist and fit, and agrees with libc's
 * calendar. The text is the body, unless the choices write it.
 *
 * settings[0]         the flags below
 * settings[4]         if 255, the texts that are one edit away are tried too
 * extras.settings[0]  if odd, the text is written, and [1] to [3] pick a landmark for it
 * AGE_OF_BUFFER       is added to the size of a text that has a space, since no more is read */
#define _TIME_BITS 64 /* NOLINT(bugprone-reserved-identifier): glibc asks for it */

#include <time.h>

#include "fuzz/harness/harness.h"
#include "unmux_time.h"

enum {
    WRITTEN = 1,     /* the choices write the text */
    NEAR_AN_END = 2, /* of the range */
    CHANGED = 4,     /* its byte at settings[1] is then set to settings[2] */
    CUT = 8          /* only its first settings[3] bytes are kept */
};

enum {
    BILLION = 1000000000,
    LONGEST = 64
};

typedef struct instant {
    int64_t seconds; /* since 1970 */
    int64_t nanoseconds;
} instant;

/* -2^63 and 2^63 - 1 nanoseconds. */
static const instant earliest = {-9223372037, 145224192}, latest = {9223372036, 854775807};

/* In a shape, 9 stands for any digit. */
static bool has_shape(const char *text, const char *shape)
{
    for (; *shape; shape++, text++)
        if (*shape == '9' ? *text < '0' || *text > '9' : *text != *shape)
            return false;
    return true;
}

static int number(const char *text, int digits)
{
    int value = 0;

    for (int i = 0; i < digits; i++)
        value = 10 * value + text[i] - '0';
    return value;
}

/* In seconds since 1970. Months are counted from the year 0, and kept since timegm() is slow. */
static int64_t start_of(int month)
{
    static int64_t starts[12 * 10000 + 1];

    if (starts[month] == 0)
        starts[month] = timegm(&(struct tm){.tm_year = -1900, .tm_mon = month, .tm_mday = 1});
    return starts[month];
}

static bool read_clock(const char *text, int *seconds)
{
    *seconds = 3600 * number(text, 2) + 60 * number(text + 3, 2);
    return number(text, 2) < 24 && number(text + 3, 2) < 60;
}

static bool read_local_time(const char *text, int64_t *seconds)
{
    const int month = number(text + 5, 2);
    const int months = 12 * number(text, 4) + month - 1;
    const int day = number(text + 8, 2);
    const int second = number(text + 17, 2);
    int clock;

    if (month < 1 || month > 12 || day < 1 || !read_clock(text + 11, &clock) || second > 59)
        return false;
    *seconds = start_of(months) + 86400 * (day - 1) + clock + second;
    return *seconds < start_of(months + 1);
}

/* The text must go on with a space. */
static bool read_instant(const char *text, instant *t)
{
    int offset;

    if (!has_shape(text, "9999-99-99T99:99:99") || !read_local_time(text, &t->seconds))
        return false;
    text += 19;
    if (has_shape(text, ".9")) {
        text++;
        for (int i = 0; i < 9; i++)
            t->nanoseconds = 10 * t->nanoseconds + (has_shape(text, "9") ? *text++ - '0' : 0);
    }
    if (!has_shape(text, "+99:99 ") && !has_shape(text, "-99:99 "))
        return has_shape(text, "Z ");
    if (!read_clock(text + 1, &offset))
        return false;
    t->seconds += *text == '+' ? -offset : offset;
    return true;
}

static bool is_before(instant a, instant b)
{
    return a.seconds < b.seconds || (a.seconds == b.seconds && a.nanoseconds < b.nanoseconds);
}

/* Years at the ends of the range, of 32-bit counts and of centuries; days at the ends of months. */
static int write_landmark(const uint8_t *c, char text[LONGEST])
{
    static const int years[] = {0,    1677, 1678, 1700, 1900, 1901, 1969, 1970,
                                2000, 2024, 2038, 2100, 2106, 2200, 2262, 9999};
    static const char *const days[] = {"01-01", "01-19", "02-07", "02-28", "02-29", "02-30",
                                       "03-01", "04-11", "04-12", "09-20", "09-21", "12-31"};
    static const char *const times[] = {"00:00:00",           "00:00:00.000000001",
                                        "00:12:43.145224192", "23:47:16.854775807",
                                        "23:59:59",           "23:59:59.999999999"};

    return sprintf(text, "%04d-%sT%s", years[c[0] % (sizeof years / sizeof *years)],
                   days[c[1] % (sizeof days / sizeof *days)],
                   times[c[2] % (sizeof times / sizeof *times)]);
}

static int write_near_an_end(const uint8_t *c, char text[LONGEST])
{
    if (c[0] % 2)
        return sprintf(text, "2262-04-11T23:47:%02d.8547758%02d", 15 + c[1] % 3, c[2] % 100);
    return sprintf(text, "1677-09-21T00:12:%02d.1452241%02d", 42 + c[1] % 3, c[2] % 100);
}

/* Each field can be just outside its range, and the fraction can have any length. */
static int write_any(const uint8_t *c, char text[LONGEST])
{
    const int year = 1670 + (c[0] + 256 * c[1]) % 600;
    int size = sprintf(text, "%04d-%02d-%02d", year, c[2] % 14, c[3] % 33);

    size += sprintf(text + size, "T%02d:%02d:%02d", c[4] % 25, c[5] % 61, c[6] % 61);
    size += sprintf(text + size, ".%05d%05d", 391 * c[7], 391 * c[8]);
    return size - c[9] % 12;
}

static int write_zone(const uint8_t *c, char *text)
{
    if (c[0] % 3 == 0)
        return sprintf(text, "Z");
    return sprintf(text, "%c%02d:%02d", c[0] % 3 == 1 ? '+' : '-', c[1] % 25, c[2] % 61);
}

static size_t write_text(fuzz_input *input, char text[LONGEST])
{
    const uint8_t *set = input->head.settings;
    const uint8_t *c = input->head.choices;
    int size;

    if (input->extras.settings[0] % 2)
        size = write_landmark(input->extras.settings + 1, text);
    else if (set[0] & NEAR_AN_END)
        size = write_near_an_end(c, text);
    else
        size = write_any(c, text);
    size += write_zone(c + 10, text + size);
    if (c[13] % 2)
        size += sprintf(text + size, " a=b ");
    if (set[0] & CHANGED)
        text[set[1] % size] = (char)set[2];
    return (size_t)(set[0] & CUT ? set[3] % size : size);
}

static void try_text(const void *data, size_t size, size_t age)
{
    const size_t head = MIN(size, LONGEST - 2);
    uint8_t *text = memcpy(fuzz_scratch(size), data, size);
    const size_t unread = age > 0 && memchr(text, ' ', head) ? age : 0;
    const int64_t untouched = 0x5a5a5a5a5a5a5a5a;
    char padded[LONGEST] = "";
    int64_t got = untouched;
    instant want = {0};

    memcpy(padded, text, head);
    padded[head] = ' ';
    NOTE("Text of %zu bytes: %.*s", size, (int)head, padded);
    const bool valid =
        read_instant(padded, &want) && !is_before(want, earliest) && !is_before(latest, want);
    const bool parsed = unmux_parse_time(size > 0 ? text : NULL, size + unread, &got);

    CHECK_EQ(parsed, valid);
    CHECK_EQ(got, valid ? (uint64_t)want.seconds * BILLION + (uint64_t)want.nanoseconds
                        : (uint64_t)untouched);
}

/* Edges cannot guide an engine to the end of a field's range, but these steps cross it. */
static void try_neighbours(const uint8_t *text, size_t size)
{
    uint8_t edited[LONGEST + 1];

    for (size_t at = 0; at < size; at++) {
        try_text(text, at, 0);
        memcpy(edited, text, size);
        edited[at] = (uint8_t)(text[at] + 1);
        try_text(edited, size, 0);
        edited[at] = (uint8_t)(text[at] - 1);
        try_text(edited, size, 0);
        memcpy(edited + at, text + at + 1, size - at - 1);
        try_text(edited, size - 1, 0);
        edited[at] = '0';
        memcpy(edited + at + 1, text + at, size - at);
        try_text(edited, size + 1, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_parse(data, size);
    char written[LONGEST];

    if (input.head.settings[0] & WRITTEN || input.extras.settings[0] % 2) {
        input.size = write_text(&input, written);
        input.body = (const uint8_t *)written;
    }
    try_text(input.body, input.size, fuzz_age_in_memory(&input, AGE_OF_BUFFER));
    if (input.head.settings[4] == 255 && input.size <= LONGEST)
        try_neighbours(input.body, input.size);
    return 0;
}
