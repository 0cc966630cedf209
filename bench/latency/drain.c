#include "drain.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "programs/common/size.h"
#include "settings.h"

const drain *const drains[DRAINS] = {&idle_drain,     &greedy_drain,    &capped_drain,
                                     &one_read_drain, &timer_drain,     &immediate_drain,
                                     &batched_drain,  &microtask_drain, &pool_drain,
                                     &fifo_drain,     &fair_drain,      &timed_drain};

static drain timed_for(uint64_t us)
{
    drain d = timed_drain;

    snprintf(d.name, sizeof d.name, "timed-%" PRIu64, us);
    d.about = "the same, with another turn";
    d.turn_ns = 1000 * us;
    return d;
}

static drain named(const char *name)
{
    uint64_t us;

    for (size_t i = 0; i < DRAINS; i++)
        if (strcmp(drains[i]->name, name) == 0)
            return *drains[i];
    if (strncmp(name, "timed-", 6) != 0 || !parse_size(name + 6, 1, 1000000, &us))
        errx(EXIT_USAGE, "no drain is named '%s'; --help lists them", name);
    return timed_for(us);
}

/* In `backlog` a longer and a shorter turn run too, so that one run shows which to choose. */
static size_t usual_drains(drain *chosen)
{
    const bool all = settings.shape == scenario_of("backlog") && !settings.rate;
    size_t count = 0;

    for (size_t i = 0; i < DRAINS; i++)
        if (all || !drains[i]->niche)
            chosen[count++] = *drains[i];
    if (all) {
        chosen[count++] = timed_for(500);
        chosen[count++] = timed_for(10);
    }
    return count;
}

size_t choose_drains(drain chosen[MOST_DRAINS])
{
    size_t count = 0;

    if (!settings.drains)
        return usual_drains(chosen);
    for (const char *at = settings.drains; at;) {
        const size_t size = strcspn(at, ",");
        char name[64];

        if (count == MOST_DRAINS)
            errx(EXIT_USAGE, "--drains takes at most %d names", MOST_DRAINS);
        snprintf(name, sizeof name, "%.*s", (int)size, at);
        chosen[count++] = named(name);
        at = at[size] ? at + size + 1 : NULL;
    }
    return count;
}
