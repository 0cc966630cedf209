#include "reader.h"

#include <string.h>

enum {
    /* Each doubt makes the daemon read its log, and a container may print a time on every line. */
    MOST_NEEDLESS_DOUBTS = 16
};

void reader_start(reader *r, read_plan plan)
{
    r->plan = plan;
    r->result = (read_result){.found = plan.all_new, .reached.from_start = plan.from_start};
    r->holding = false;
    r->inside_streak = false;
    r->unread = (unmux_input){r->inbox, 0};
    scanner_open(&r->scanner, plan.mode);
    if (plan.all_new)
        *plan.position = r->result.reached;
}

bool reader_feed(reader *r, unmux_input bytes)
{
    if (r->unread.size == 0)
        r->unread.data = r->inbox;
    const size_t used = (size_t)(r->unread.data - r->inbox) + r->unread.size;

    if (bytes.size > sizeof r->inbox - used)
        return false;
    memcpy(r->inbox + used, bytes.data, bytes.size);
    r->unread.size += bytes.size;
    return true;
}

static void keep_error(reader *r)
{
    const size_t room = sizeof r->error - r->result.error_size;
    const size_t size = r->record.size < room ? r->record.size : room;

    memcpy(r->error + r->result.error_size, r->record.data, size);
    r->result.error_size += size;
}

static void search(reader *r)
{
    read_result *result = &r->result;
    const likeness nearness = position_compare(&result->reached, r->plan.position);

    if (nearness == SAME) {
        result->found = true;
        r->inside_streak = position_is_vague(r->plan.position);
        if (!r->inside_streak)
            *r->plan.position = result->reached;
    } else if (nearness != UNRELATED && nearness >= result->nearness) {
        result->nearest = result->reached;
        result->nearness = nearness;
    }
}

/* A tail ends at the end of the log, so a vague position is taken to be the end of its streak. */
static void leave_streak(reader *r)
{
    if (!r->inside_streak)
        return;
    r->inside_streak = false;
    r->result.miscounted =
        position_last(&r->result.reached).count > position_last(r->plan.position).count;
    *r->plan.position = r->result.reached;
}

/* Returns false if the record is new. */
static bool skip(reader *r)
{
    if (r->inside_streak && r->fingerprint != position_last(r->plan.position).fingerprint)
        leave_streak(r);
    if (r->result.found && !r->inside_streak)
        return false;
    position_advance(&r->result.reached, r->fingerprint);
    if (r->plan.position && !r->result.found)
        search(r);
    return true;
}

/* dockerd stamps a stream's lines in order, so this is a repeat unless its clock is coarse, or has
 * been set back. */
static bool looks_repeated(const reader *r)
{
    const last_stamp *last = &r->assembler.last[r->record.stream == UNMUX_STDERR];

    if (r->origin != FROM_DAEMON || last->line_open)
        return false;
    return r->record.time < last->time || position_contains(r->plan.position, r->fingerprint);
}

static stamp_origin judge_stamp(const reader *r, const record *next)
{
    const stamp_origin origin = assembler_judge_stamp(&r->assembler, next, r->plan.opened);
    const bool may_end_run = r->assembler.last[0].time < r->plan.run;
    const bool is_needless = !may_end_run && r->needless_doubts >= MOST_NEEDLESS_DOUBTS;

    if (r->unstamped || (origin == FROM_EITHER && is_needless))
        return FROM_CONTAINER;
    return origin;
}

static bool continues_salvaged(const reader *r)
{
    record start = r->record;

    start.size = r->assembler.shown_early;
    return start.size == 0 || (start.size <= r->record.size && fingerprint(&start) == r->salvaged);
}

static void show(reader *r)
{
    if (r->record.start == AT_BOUNDARY && r->record.stamp_size == 0)
        r->unstamped = true;
    assembler_add(&r->assembler, &r->record, r->origin, false);
    position_advance(r->plan.position, r->fingerprint);
    r->result.shown++;
    r->holding = false;
}

/* A frame like the expected one can come earlier too, but only with the same time. With no frames,
 * that record may be text, which can come anywhere. */
static bool is_past_end(const reader *r)
{
    const read_result *result = &r->result;
    const bool had_expected =
        r->plan.mode == UNMUX_FRAMED && result->found && result->found_expected;
    const bool is_later = r->record.stamp_size > 0 && r->record.time != result->expected_time;

    return result->lines >= r->plan.tail || (had_expected && is_later);
}

/* Skips the record that has just been scanned, or holds it to be shown. */
static void sort_record(reader *r, unmux_budget *budget)
{
    if (r->record.stream == UNMUX_DAEMON_ERROR) {
        keep_error(r);
        return;
    }
    if (r->plan.ragged && is_past_end(r))
        r->result.is_cut = true;
    if (r->result.is_cut)
        return;
    if (ends_line(&r->record))
        r->result.lines++;
    r->fingerprint = fingerprint(&r->record);
    if (r->result.records++ == 0)
        r->result.first_time = r->record.time;
    if (r->fingerprint == r->plan.expected) {
        r->result.found_expected = true;
        r->result.expected_time = r->record.time;
    }
    if (skip(r)) {
        budget->bytes -= r->record.size < budget->bytes ? r->record.size : budget->bytes;
        return;
    }
    r->holding = true;
    r->origin = judge_stamp(r, &r->record);
}

static bool next_record(reader *r, bool ended)
{
    if (scan_record(&r->scanner, &r->unread, &r->record))
        return true;
    return ended && scan_last_record(&r->scanner, &r->record);
}

read_status reader_read(reader *r, unmux_budget *budget, bool ended)
{
    for (;;) {
        if (!assembler_drain(&r->assembler, budget))
            return READ_YIELDED;
        if (r->holding) {
            if (r->plan.untrusted)
                return READ_UNTRUSTED;
            if (!continues_salvaged(r)) {
                r->assembler.shown_early = 0;
                r->origin = r->record.stamp_size > 0 ? FROM_DAEMON : FROM_CONTAINER;
                return READ_GAP;
            }
            if (r->origin == FROM_EITHER)
                return READ_UNSURE;
            if (r->plan.may_repeat && looks_repeated(r))
                return READ_REPEATED;
            show(r);
        } else if (r->unread.size > 0 && budget->bytes == 0) {
            return READ_YIELDED;
        } else if (next_record(r, ended)) {
            sort_record(r, budget);
        } else {
            break;
        }
    }
    if (ended && r->result.found) {
        leave_streak(r);
        assembler_note_end(&r->assembler);
    }
    return r->scanner.decoder.error ? READ_MALFORMED : READ_ALL;
}

void reader_resolve(reader *r, stamp_origin origin)
{
    r->origin = origin;
    r->needless_doubts = origin == FROM_DAEMON ? 0 : r->needless_doubts + 1;
}

void reader_note_pause(reader *r)
{
    leave_streak(r);
}

void reader_search_unfinished(reader *r)
{
    unmux_budget unused = {0};
    record start;

    if (r->result.found || !peek_record(&r->scanner, &start))
        return;
    if (fingerprint(&start) == position_last(r->plan.position).fingerprint &&
        scan_last_record(&r->scanner, &r->record))
        sort_record(r, &unused);
}

void reader_salvage(reader *r)
{
    record start;

    if (!r->result.found || r->result.is_cut)
        return;
    if (!peek_record(&r->scanner, &start) || start.stream == UNMUX_DAEMON_ERROR)
        return;
    if (r->plan.mode == UNMUX_RAW || start.stamp_size == 0)
        start.size = size_before_possible_stamp(&start);

    const stamp_origin origin = judge_stamp(r, &start);
    const last_stamp *last = &r->assembler.last[start.stream == UNMUX_STDERR];
    const bool may_be_repeat = r->plan.may_repeat && !last->line_open && start.time <= last->time;

    if (origin == FROM_EITHER || (origin == FROM_DAEMON && may_be_repeat) ||
        start.size <= r->assembler.shown_early)
        return;
    r->salvaged = fingerprint(&start);
    assembler_add(&r->assembler, &start, origin, true);
    assembler_drain(&r->assembler, NULL);
}
