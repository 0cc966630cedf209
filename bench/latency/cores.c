#include "cores.h"

#include <err.h>
#include <sched.h>
#include <stdlib.h>

static cpu_set_t offered;

int count_cores(void)
{
    if (sched_getaffinity(0, sizeof offered, &offered) != 0)
        err(EXIT_FAILURE, "sched_getaffinity");
    return CPU_COUNT(&offered);
}

void pin_thread(cores wanted)
{
    const int last = CPU_COUNT(&offered) - 1;
    const int from = wanted == FEEDER_CORE ? last : 0;
    const int to = wanted == ALL_BUT_FEEDER_CORE && last > 0 ? last - 1 : from;
    cpu_set_t set = offered;
    int rank = 0;

    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, &offered))
            continue;
        if (rank < from || rank > to)
            CPU_CLR(core, &set);
        rank++;
    }
    if (sched_setaffinity(0, sizeof set, &set) != 0)
        err(EXIT_FAILURE, "sched_setaffinity");
}
