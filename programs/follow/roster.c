#include "roster.h"

#include <string.h>

#include "events.h"
#include "output.h"

enum {
    GRACE_MS = 5000,
    SOON_MS = 20
};

static container **roster;
static alarm_timer last_call;

/* Until the daemon has said, the argument may be the name or the start of the ID. */
static bool is_about(const event *e, const container *c)
{
    const char *given = bare_name(c->name);

    if (c->id)
        return strcmp(e->id, c->id) == 0;
    return strcmp(e->name, given) == 0 || strncmp(e->id, given, strlen(given)) == 0;
}

/* An event is only a reason to look. What is so comes from the inspection. */
static void on_event(const event *e)
{
    for (container **at = roster, *c; (c = *at); at++) {
        const bool same = e && is_about(e, c);

        if (e && !same && strcmp(e->name, bare_name(c->name)) != 0)
            continue;
        if (e && e->started) { /* a first run can be over, and removed, before any inspection */
            c->unread |= same && c->run <= NEVER;
            c->succeeded = !same;
        }
        c->stirred = true;
        if (c->waiting)
            alarm_set(&c->timer, 0, c->attach);
    }
}

static void on_last_call(void *unused)
{
    (void)unused;
    for (container **at = roster; *at; at++)
        if ((*at)->presence == PRESENT)
            return;
    if (output_flush())
        uv_stop(uv_default_loop());
    else
        alarm_set(&last_call, SOON_MS, on_last_call);
}

void roster_open(container **containers, const endpoint *daemon)
{
    roster = containers;
    alarm_open(&last_call, NULL);
    events_open(daemon, on_event);
}

void roster_leave(container *c, bool awaited)
{
    c->presence = awaited ? AWAITED : OVER;
    if (awaited || !alarm_is_set(&last_call))
        alarm_set(&last_call, awaited ? GRACE_MS : SOON_MS, on_last_call);
}
