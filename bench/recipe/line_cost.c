/* Linked with --wrap, this adds $LINE_NS nanoseconds of work to each line that the example gateway
 * publishes. It stands for a service's own parsing and filtering. */
#include <stdlib.h>
#include <time.h>

#include "unmux_lines.h"

static uint64_t line_ns;

static uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

__attribute__((constructor)) static void read_cost(void)
{
    const char *cost = getenv("LINE_NS");

    line_ns = cost ? strtoull(cost, NULL, 10) : 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
bool __real_audience_publish(void *context, const unmux_line *line);

bool __wrap_audience_publish(void *context, const unmux_line *line)
{
    if (!__real_audience_publish(context, line))
        return false;

    const uint64_t start = now();

    while (now() - start < line_ns)
        continue;
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier) */
