/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_time.h"

#define BILLION INT32_C(1000000000)

typedef struct parser {
    unmux_input in;
    bool bad;
} parser;

static bool skip(parser *p, uint8_t wanted)
{
    if (p->in.size == 0 || *p->in.data != wanted)
        return false;
    p->in.data++;
    p->in.size--;
    return true;
}

static bool at_digit(const parser *p)
{
    return p->in.size > 0 && *p->in.data >= '0' && *p->in.data <= '9';
}

static int32_t digit(parser *p)
{
    p->in.size--;
    return *p->in.data++ - '0';
}

/* Reads `digits` digits for a value from min to max, and then `separator` unless that is 0. */
static int32_t field(parser *p, int digits, int32_t min, int32_t max, uint8_t separator)
{
    int32_t value = 0;

    for (; digits > 0 && at_digit(p); digits--)
        value = 10 * value + digit(p);
    if (digits > 0 || value < min || value > max || (separator && !skip(p, separator)))
        p->bad = true;
    return value;
}

/* Days from March of year 0, so that a leap day ends its year. Month 13 is the next January. */
static int32_t first_day(int32_t year, int32_t month)
{
    if (month < 3) {
        year--;
        month += 12;
    }
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * (month - 3) + 2) / 5;
}

static int32_t days_since_1970(parser *p)
{
    const int32_t year = field(p, 4, 0, 9999, '-');
    const int32_t month = field(p, 2, 1, 12, '-');
    const int32_t first = first_day(year, month);
    const int32_t day = field(p, 2, 1, first_day(year, month + 1) - first, 'T');

    return first + day - 1 - first_day(1970, 1);
}

static int32_t hours_and_minutes(parser *p, uint8_t separator)
{
    const int32_t hours = field(p, 2, 0, 23, ':');

    return 3600 * hours + 60 * field(p, 2, 0, 59, separator);
}

static int32_t fraction(parser *p)
{
    int32_t value = 0;

    if (!skip(p, '.'))
        return 0;
    p->bad |= !at_digit(p);
    for (int32_t place = BILLION / 10; place > 0 && at_digit(p); place /= 10)
        value += place * digit(p);
    return value;
}

static int32_t zone_seconds(parser *p)
{
    if (skip(p, '+'))
        return hours_and_minutes(p, 0);
    if (skip(p, '-'))
        return -hours_and_minutes(p, 0);
    p->bad |= !skip(p, 'Z');
    return 0;
}

bool unmux_parse_time(const uint8_t *text, size_t size, int64_t *nanoseconds)
{
    parser p = {{text, size}, false};
    int64_t seconds = (int64_t)86400 * days_since_1970(&p);

    seconds += hours_and_minutes(&p, ':');
    seconds += field(&p, 2, 0, 59, 0);
    int32_t rest = fraction(&p);
    seconds -= zone_seconds(&p);
    if (p.bad || (p.in.size > 0 && !skip(&p, ' ')))
        return false;

    if (seconds < 0) { /* with both parts of one sign, neither overflows unless the sum does */
        seconds++;
        rest -= BILLION;
    }
    if (rest < 0 ? seconds < (INT64_MIN - rest) / BILLION : seconds > (INT64_MAX - rest) / BILLION)
        return false;
    *nanoseconds = seconds * BILLION + rest;
    return true;
}
