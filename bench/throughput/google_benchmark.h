/* google-benchmark, for benchmarks written in C. */
#ifndef THROUGHPUT_GOOGLE_BENCHMARK_H
#define THROUGHPUT_GOOGLE_BENCHMARK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What one iteration did, and the time that its measured part took. */
typedef struct iteration {
    size_t bytes, frames;
    double seconds;
} iteration;

void add_benchmark(const char *name, iteration (*iterate)(void *context), void *context);

/* Runs what the library's own flags select, and returns an exit status. */
int run_benchmarks(int argc, char **argv);

#ifdef __cplusplus
}
#endif

#endif
