#include "scenario.h"

#include <string.h>

/* A standing backlog looks the same at every moment, so its runs can be short. The others last for
 * about a service's first second, or for three bursts. */
const scenario scenarios[SCENARIOS] = {
    {"backlog", "the sockets have long been full", 64, 100, 400, 1, .warm_up = true},
    {"attach", "the host meets every full socket at once", 640, 100, 750, 1, .warm_up = false},
    {"message", "backlog, and long quiet messages", 640, 100, 400, 1000, .warm_up = true},
    {"bursts", "each gets 64 KiB at once, every 500 ms", 640, 1000, 1500, 1, .burst_ms = 500},
    {"mixed", "attach, and every eighth costs 50 us a line", 64, 100, 1000, 1, .costly_every = 8},
    {"change", "backlog, and in its middle half a line costs 50 us", 64, 50, 1000, 1,
     .warm_up = true, .changes = true},
    {"output", "backlog, and all share one slow output", 50, 100, 1000, 1, .warm_up = true,
     .consumer_rate = 1 << 20},
};

const scenario *scenario_of(const char *label)
{
    const size_t size = strcspn(label, "-");

    for (const scenario *s = scenarios; s < scenarios + SCENARIOS; s++)
        if (strlen(s->name) == size && strncmp(s->name, label, size) == 0)
            return s;
    return scenarios;
}
