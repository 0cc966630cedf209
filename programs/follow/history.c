#include "history.h"

#include <stdio.h>
#include <string.h>

#define LONGEST_START_NS UINT64_C(10000000000) /* from when a run begins to its event */

instance *history_find(history *h, const char *id, const instance *kept)
{
    for (size_t n = 0; n < MOST_INSTANCES; n++)
        if (strcmp(h->instances[n].id, id) == 0)
            return &h->instances[n];
    if (&h->instances[h->next] == kept)
        h->next = (h->next + 1) % MOST_INSTANCES;

    instance *i = &h->instances[h->next];

    h->next = (h->next + 1) % MOST_INSTANCES;
    if (i->had_name && instance_has_later_run(i))
        h->overflowed = true;
    *i = (instance){.bookmark.first_tail = ALL_LINES, .run = NEVER_STARTED};
    snprintf(i->id, sizeof i->id, "%s", id);
    return i;
}

void history_note_event(history *h, const event *e, bool has_name, const instance *kept)
{
    if (e->action == CHANGED)
        return;
    instance *i = history_find(h, e->id, kept);

    i->had_name = i->had_name || has_name;
    i->destroyed = e->action == DESTROYED || i->destroyed;
    if (e->action == STARTED) {
        i->start = NEW_START;
        i->started = e->time;
        i->changed_before = i->changed;
    }
    i->changed = e->time;
}

void history_age_starts(history *h)
{
    for (size_t n = 0; n < MOST_INSTANCES; n++)
        if (h->instances[n].start == NEW_START)
            h->instances[n].start = OLD_START;
}

bool history_take_missed(history *h, const instance *holder)
{
    bool missed = h->overflowed;

    h->overflowed = false;
    for (instance *i = h->instances; i < h->instances + MOST_INSTANCES; i++) {
        if (i == holder || !i->had_name || i->start != OLD_START)
            continue;
        if (instance_has_later_run(i))
            missed = true;
        i->start = NO_START;
    }
    return missed;
}

bool history_has_starts(const history *h)
{
    for (const instance *i = h->instances; i < h->instances + MOST_INSTANCES; i++)
        if (i->had_name && instance_has_later_run(i))
            return true;
    return h->overflowed;
}

static bool is_within(int64_t time, int64_t earliest, int64_t latest)
{
    return earliest <= time && time <= latest;
}

/* An event can come after the inspection that showed its run. It is that run's own if it is stamped
 * soon after the run began, with no other start or exit in between. */
bool instance_has_later_run(const instance *i)
{
    if (i->start == NO_START)
        return false;
    if (i->run == NEVER_STARTED || i->started < i->run)
        return true;
    if ((uint64_t)i->started - (uint64_t)i->run > LONGEST_START_NS)
        return true;
    return is_within(i->changed_before, i->run, i->started) ||
           is_within(i->finished, i->run, i->started);
}
