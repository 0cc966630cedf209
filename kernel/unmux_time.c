/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_time.h"

#define BILLION INT32_C(1000000000)

/* Where the zone of the text's timestamp starts, or 0 if it has no timestamp. */
static size_t find_zone(const uint8_t *text, size_t size)
{
    const size_t reach = size < UNMUX_ZONE_ ? size : (size_t)UNMUX_ZONE_;
    size_t end = 0;

    while (end < reach && unmux_scan_stamp_((int)end, text[end]) == (int)end + 1)
        end++; /* a shortcut, for as long as each byte's place is its index */
    int at = (int)end;

    while (end < size && at < UNMUX_SPACE_)
        at = unmux_scan_stamp_(at, text[end++]);
    if (at != UNMUX_SPACE_ || (end < size && text[end] != ' '))
        return 0;
    return text[end - 1] == 'Z' ? end - 1 : end - (UNMUX_SPACE_ - UNMUX_ZONE_);
}

static int32_t two_digits(const uint8_t *at)
{
    return 10 * (at[0] - '0') + at[1] - '0';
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

/* The seconds in `hh:mm`, or -1 if there is no such time. */
static int32_t hours_and_minutes(const uint8_t *at)
{
    const int32_t hours = two_digits(at), minutes = two_digits(at + 3);

    return hours < 24 && minutes < 60 ? 3600 * hours + 60 * minutes : -1;
}

bool unmux_parse_time(const uint8_t *text, size_t size, int64_t *nanoseconds)
{
    const size_t zone = find_zone(text, size);

    if (zone == 0)
        return false;
    const int32_t year = 100 * two_digits(text) + two_digits(text + 2);
    const int32_t month = two_digits(text + 5), day = two_digits(text + 8);
    const int32_t time = hours_and_minutes(text + 11), second = two_digits(text + 17);
    const int32_t offset = text[zone] == 'Z' ? 0 : hours_and_minutes(text + zone + 1);
    const int32_t date = first_day(year, month) + day - 1;

    if (month < 1 || month > 12 || day < 1 || date >= first_day(year, month + 1) || time < 0 ||
        second > 59 || offset < 0)
        return false;
    int64_t seconds = (int64_t)86400 * (date - first_day(1970, 1)) + time + second;
    int32_t rest = 0;

    seconds += text[zone] == '-' ? offset : -offset;
    for (size_t i = UNMUX_POINT_ + 1; i < UNMUX_ZONE_; i++)
        rest = 10 * rest + (i < zone ? text[i] - '0' : 0);
    if (seconds < 0) { /* with both parts of one sign, neither overflows unless the sum does */
        seconds++;
        rest -= BILLION;
    }
    if (rest < 0 ? seconds < (INT64_MIN - rest) / BILLION : seconds > (INT64_MAX - rest) / BILLION)
        return false;
    *nanoseconds = seconds * BILLION + rest;
    return true;
}
