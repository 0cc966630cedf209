#include "bench/allocate.h"
#include "result.h"

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double percentile(double *values, size_t count, double fraction)
{
    const size_t rank = (size_t)(fraction * (double)count);

    qsort(values, count, sizeof *values, compare);
    return count > 0 ? values[rank < count ? rank : count - 1] : 0;
}

/* The sign test's interval, which assumes nothing of the noise: it leaves out as many values at
 * each end as keeps the chance of missing the true median within 5%. */
static estimate estimate_of(double *values, size_t count)
{
    const double median = percentile(values, count, 0.5);
    double chance = ldexp(1, -(int)count); /* that just `out` values lie below the true median */
    double tail = chance;
    size_t out = 0;

    for (;; out++) {
        chance *= (double)(count - out) / (double)(out + 1);
        tail += chance;
        if (tail > 0.025)
            return (estimate){median, values[out], values[count - 1 - out]};
    }
}

static double over(double a, double b)
{
    return b > 0 ? a / b : 0;
}

summary summarise(const strategy *of, const result *runs, const result *baseline, size_t count)
{
    summary s = {.strategy = *of};
    double *values = allocate(count, sizeof *values);

    for (size_t at = 0; at < sizeof(result); at += sizeof(double)) {
        for (size_t i = 0; i < count; i++)
            values[i] = *(const double *)((const char *)&runs[i] + at);
        *(double *)((char *)&s.median + at) = percentile(values, count, 0.5);
        *(double *)((char *)&s.low + at) = values[0];
        *(double *)((char *)&s.high + at) = values[count - 1];
    }
    for (size_t i = 0; i < count; i++)
        values[i] = over(runs[i].bytes_per_s, baseline[i].bytes_per_s);
    s.speed = estimate_of(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = over(runs[i].bytes_per_s * baseline[i].cpu_percent,
                         baseline[i].bytes_per_s * runs[i].cpu_percent);
    s.cpu_speed = estimate_of(values, count);
    free(values);
    return s;
}
