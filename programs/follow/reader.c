#include "reader.h"

#include <string.h>

void reader_start(reader *r, read_plan plan)
{
    r->plan = plan;
    r->result = (read_result){.reached.anchor = plan.anchor};
    r->result.found = plan.all_new || plan.flaw == TEARS;
    r->holding = false;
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
    const size_t room = LONGEST_MESSAGE - r->result.error_size;
    const size_t size = r->record.size < room ? r->record.size : room;

    memcpy(r->error + r->result.error_size, r->record.data, size);
    r->result.error_size += size;
    r->error[r->result.error_size] = '\0';
}

static void search(reader *r)
{
    read_result *result = &r->result;
    const likeness nearness = position_compare(&result->reached, r->plan.position);

    if (nearness == SAME) {
        result->found = true;
        result->reached.at_end = r->plan.position->at_end;
        *r->plan.position = result->reached;
    } else if (nearness != UNRELATED && nearness >= result->nearest.likeness) {
        result->nearest.position = result->reached;
        result->nearest.likeness = nearness;
        result->nearest.alike += nearness == ALIKE;
    }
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
    read_result *result = &r->result;

    if (r->record.stream == UNMUX_DAEMON_ERROR) {
        keep_error(r);
        return;
    }
    if (r->plan.flaw == RAGGED_END && is_past_end(r))
        result->is_cut = true;
    if (result->is_cut)
        return;
    if (result->records++ == 0)
        result->first_time = r->record.time;
    result->lines += ends_line(&r->record);
    r->fingerprint = fingerprint(&r->record);
    if (r->fingerprint == r->plan.expected) {
        result->found_expected = true;
        result->expected_time = r->record.time;
    }
    if (result->found) {
        r->holding = true;
        r->origin = assembler_judge_stamp(&r->assembler, &r->record, r->plan.spans_runs);
        if (r->unstamped)
            r->origin = FROM_CONTAINER;
        return;
    }
    position_advance(&result->reached, &r->record, r->fingerprint);
    if (r->plan.position)
        search(r);
    budget->bytes -= r->record.size < budget->bytes ? r->record.size : budget->bytes;
}

/* dockerd stamps a stream's lines in order, so one that is no later than the last is a repeat,
 * unless the clock is coarse or has been set back. */
static bool is_suspect(const reader *r)
{
    const last_stamp *last = assembler_last(&r->assembler, r->record.stream);
    const bool starts_line = r->origin == FROM_DAEMON && !last->unfinished;

    if (r->plan.flaw == REPEATS)
        return starts_line && r->record.time <= last->time;
    return r->plan.flaw == TEARS;
}

/* Shows the record that is held, and returns READ_ALL; or returns why it cannot yet. */
static read_status show_record(reader *r)
{
    if (is_suspect(r))
        return READ_SUSPECT;
    if (r->origin == FROM_EITHER)
        return READ_UNSURE;
    if (r->record.start == AT_BOUNDARY && r->record.stamp_size == 0)
        r->unstamped = true;
    assembler_add(&r->assembler, &r->record, r->origin);
    position_advance(r->plan.position, &r->record, r->fingerprint);
    r->plan.position->at_end = r->result.lines == r->plan.tail;
    r->result.shown++;
    r->holding = false;
    return READ_ALL;
}

read_status reader_read(reader *r, unmux_budget *budget, bool ended)
{
    const bool ends_record = ended && r->plan.mode == UNMUX_RAW;

    for (;;) {
        if (!assembler_drain(&r->assembler, budget))
            return READ_YIELDED;
        if (r->holding) {
            const read_status status = show_record(r);

            if (status != READ_ALL)
                return status;
        } else if (r->unread.size > 0 && budget->bytes == 0) {
            return READ_YIELDED;
        } else if (scan_record(&r->scanner, &r->unread, &r->record) ||
                   (ends_record && scan_last_record(&r->scanner, &r->record))) {
            sort_record(r, budget);
        } else {
            break;
        }
    }
    if (ended && r->result.found)
        assembler_note_end(&r->assembler);
    return r->scanner.decoder.error ? READ_MALFORMED : READ_ALL;
}

bool reader_note_silence(reader *r)
{
    unmux_budget unused = {0};
    record last;

    if (!peek_record(&r->scanner, &last))
        return r->result.found;
    if (r->result.found || fingerprint(&last) != position_last(r->plan.position))
        return false;
    scan_last_record(&r->scanner, &r->record);
    sort_record(r, &unused);
    return r->result.found;
}

void reader_salvage(reader *r)
{
    unmux_budget unused = {0};

    if (!r->result.found || r->holding || !scan_last_record(&r->scanner, &r->record))
        return;
    const bool may_be_cut_stamp = r->record.stamp_size == 0 && r->record.size < LONGEST_STAMP;

    if (may_be_cut_stamp && !r->unstamped)
        return;
    sort_record(r, &unused);
    if (r->holding && show_record(r) == READ_ALL)
        assembler_drain(&r->assembler, NULL);
}
