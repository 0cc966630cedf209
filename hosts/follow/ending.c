#include "ending.h"

#include <inttypes.h>

#include "memory.h"
#include "show.h"

enum {
    SHORTEST_BACKOFF_MS = 100,
    LONGEST_BACKOFF_MS = 2000
};

static void report_fault(const container *c, unmux_action reason, const char *outlook)
{
    const unmux_decoder *decoder = &c->connection.decoder;
    char *text = reason == UNMUX_CLOSE_READ_ERROR
                     ? formatted("%s%s", c->fault, outlook)
                     : formatted("%s at offset %" PRIu64 "%s",
                                 unmux_strerror(unmux_finish(decoder)), decoder->offset, outlook);

    show_report(c, text);
    free(text);
}

static void try_again(container *c, void (*attach)(void *context))
{
    c->backoff = c->backoff ? 2 * c->backoff : SHORTEST_BACKOFF_MS;
    c->backoff = c->backoff < LONGEST_BACKOFF_MS ? c->backoff : LONGEST_BACKOFF_MS;
    alarm_set(&c->timer, c->backoff, attach);
}

static bool reattach(container *c, unmux_action reason, void (*attach)(void *context))
{
    if (reason == UNMUX_CLOSE_CLEAN) {
        place_settle(&c->place);
        /* dockerd can end a live log before its last lines, so a run is read once more. */
        c->shown_run = c->stopped ? c->run : 0;
        c->lost = false;
    } else if (reason == UNMUX_CLOSE_DAEMON_ERROR) {
        if (c->backoff) /* it has got no further, so the log is damaged there */
            return false;
    } else if (reason == UNMUX_CLOSE_MALFORMED || c->outcome == REFUSED ||
               (c->outcome == ABSENT && (!c->run || c->lost))) {
        report_fault(c, reason, "");
        return false;
    } else if (c->outcome == ABSENT) {
        return true;
    } else if (!c->lost || !c->backoff) { /* once for each outage */
        report_fault(c, reason, "; trying again");
        c->lost = true;
    }
    try_again(c, attach);
    return true;
}

bool end_attempt(container *c, unmux_action reason, void (*attach)(void *context))
{
    alarm_clear(&c->timer);
    request_stop(&c->request);
    show_message(c);
    if (c->options->reattach)
        return reattach(c, reason, attach);
    if (reason > UNMUX_CLOSE_DAEMON_ERROR)
        report_fault(c, reason, "");
    return reason == UNMUX_CLOSE_CLEAN;
}

void note_silence(container *c)
{
    place_settle(&c->place);
    c->backoff = 0;
}
