/* google-benchmark, for benchmarks written in C. */
#ifndef THROUGHPUT_SHIM_H
#define THROUGHPUT_SHIM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What one iteration did, and the time that its measured part took. */
typedef struct shim_work {
    size_t bytes, frames;
    double seconds;
} shim_work;

void shim_register(const char *name, shim_work (*iterate)(void *context), void *context);

/* Runs what the library's own flags select, and returns an exit status. */
int shim_run(int argc, char **argv);

#ifdef __cplusplus
}
#endif

#endif
