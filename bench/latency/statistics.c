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

summary summarise(const drain *d, const result *runs, size_t count)
{
    summary s = {.drain = d};
    double *values = allocate(count, sizeof *values);

    for (size_t at = 0; at < sizeof(result); at += sizeof(double)) {
        for (size_t i = 0; i < count; i++)
            values[i] = *(const double *)((const char *)&runs[i] + at);
        *(double *)((char *)&s.median + at) = percentile(values, count, 0.5);
        *(double *)((char *)&s.low + at) = values[0];
        *(double *)((char *)&s.high + at) = values[count - 1];
    }
    free(values);
    return s;
}
