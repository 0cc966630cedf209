#include "ending.h"

#include <inttypes.h>

#include "events.h"
#include "memory.h"
#include "roster.h"
#include "show.h"

enum {
    SHORTEST_BACKOFF_MS = 100,
    LONGEST_BACKOFF_MS = 2000,
    NO_NEWS_MS = 60000 /* a daemon drops events that are not read in time */
};

static void report_fault(const container *c, unmux_action reason, const char *outlook)
{
    const unmux_decoder *decoder = &c->connection.decoder;
    char *text;

    if (reason == UNMUX_CLOSE_TRUNCATED || reason == UNMUX_CLOSE_MALFORMED)
        text = formatted("%s at offset %" PRIu64, unmux_strerror(unmux_finish(decoder)),
                         decoder->offset);
    else
        text = formatted("%s%s", c->fault ? c->fault : unmux_action_text(reason), outlook);
    show_report(c, text);
    free(text);
}

static void try_in(container *c, uint64_t milliseconds)
{
    c->waiting = true;
    alarm_set(&c->timer, c->stirred ? 0 : milliseconds, c->attach);
}

static void back_off(container *c)
{
    c->backoff = c->backoff ? 2 * c->backoff : SHORTEST_BACKOFF_MS;
    c->backoff = c->backoff < LONGEST_BACKOFF_MS ? c->backoff : LONGEST_BACKOFF_MS;
    try_in(c, c->backoff);
}

static void await_news(container *c)
{
    if (events_flowing())
        try_in(c, NO_NEWS_MS);
    else
        back_off(c);
}

/* dockerd can end a live log before its last lines, so a run is read once more when it is over. */
static void after_clean_end(container *c)
{
    c->presence = PRESENT;
    c->place.settled = true;
    c->lost = false;
    c->shown_run = c->stopped ? c->run : 0;
    if (c->stopped) {
        await_news(c);
        return;
    }
    c->stirred |= !c->backoff; /* at once the first time, since it may be about to be removed */
    back_off(c);
}

static bool after_removal(container *c)
{
    if (c->presence == AWAITED && c->stirred) { /* the answer may be older than the news */
        try_in(c, 0);
        return true;
    }
    const bool whole = !c->unread && !(c->presence == AWAITED ? c->succeeded : c->lost);

    if (!whole)
        report_fault(c, UNMUX_CLOSE_READ_ERROR, "; it was removed before its log was read");
    c->unread = c->lost = false;
    if (c->presence == AWAITED) {
        c->succeeded = false;
        await_news(c);
        return whole;
    }
    roster_leave(c, c->by_name);
    c->backoff = 0;
    if (c->by_name) /* the name may have passed on already */
        try_in(c, 0);
    return whole;
}

static bool give_up(container *c)
{
    roster_leave(c, false);
    return false;
}

static bool reattach(container *c, unmux_action reason)
{
    if (reason == UNMUX_CLOSE_MALFORMED || c->outcome == REFUSED ||
        (c->outcome == ABSENT && !c->id) ||
        (c->outcome == COMPLETE && reason > UNMUX_CLOSE_DAEMON_ERROR)) {
        report_fault(c, reason, "");
        return give_up(c);
    }
    switch (c->outcome) {
    case ASTRAY:
        try_in(c, 0);
        return true;
    case PLACE_LOST:
        report_fault(c, reason, "");
        try_in(c, 0);
        return false;
    case ABSENT:
        return after_removal(c);
    case LOST:
        if (!c->lost || !c->backoff) /* once for each outage */
            report_fault(c, reason, "; trying again");
        c->lost = true;
        back_off(c);
        return true;
    default:
        if (reason == UNMUX_CLOSE_CLEAN)
            after_clean_end(c);
        else if (c->backoff) /* a daemon error with no line since the last: the log is damaged */
            return give_up(c);
        else
            back_off(c);
        return true;
    }
}

bool end_attempt(container *c, unmux_action reason)
{
    alarm_clear(&c->timer);
    request_stop(&c->request);
    show_message(c);
    if (c->options->reattach)
        return reattach(c, reason);
    if (reason > UNMUX_CLOSE_DAEMON_ERROR)
        report_fault(c, reason, "");
    return reason == UNMUX_CLOSE_CLEAN;
}

void note_silence(container *c)
{
    c->place.settled = true;
    c->backoff = 0;
}
