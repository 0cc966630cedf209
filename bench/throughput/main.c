/* Times each method on each workload and read size. A benchmark is named
 * method/workload/read size/cache, where the cache is
 *   fresh: each read is first copied into one buffer, untimed, as a read() would leave it;
 *   cold:  reads lie in place in a stream that is far larger than the caches. */
#include <stdio.h>
#include <time.h>

#include "bench/allocate.h"
#include "corpus/gen.h"
#include "google_benchmark.h"
#include "methods.h"
#include "programs/common/stdout.h"

enum {
    FRESH_SIZE = 4 << 20,
    COLD_COPIES = 64,
    LARGEST_READ = 1 << 16
};

typedef struct stream {
    uint8_t *wire; /* COLD_COPIES of one generated stream */
    size_t payload, frames;
} stream;

typedef struct benchmark {
    method *run;
    gen_workload workload;
    size_t read_size;
    bool cold;
} benchmark;

static reader blank;
static uint8_t *read_buffer;

static const stream *stream_of(gen_workload workload)
{
    static stream streams[GEN_WORKLOADS];
    static gen g;
    stream *s = &streams[workload];
    size_t size = 0;

    if (s->wire)
        return s;
    s->wire = allocate((size_t)COLD_COPIES * FRESH_SIZE + UNMUX_HEADER_SIZE, 1);
    gen_start(&g, workload, FRESH_SIZE, 1);
    for (gen_chunk chunk; gen_next(&g, &chunk); size += chunk.size) {
        memcpy(s->wire + size, chunk.data, chunk.size);
        s->payload += chunk.stream ? chunk.size : 0;
        s->frames += !chunk.stream;
    }
    for (size_t i = 1; i < COLD_COPIES; i++)
        memcpy(s->wire + i * FRESH_SIZE, s->wire, FRESH_SIZE);
    return s;
}

static double now(void)
{
    struct timespec t;

    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

static iteration iterate(void *context)
{
    static size_t next_copy; /* the one that has been left alone longest */
    const benchmark *b = context;
    const stream *s = stream_of(b->workload);
    const uint8_t *wire = s->wire + (b->cold ? (++next_copy % COLD_COPIES) * FRESH_SIZE : 0);
    reader r = blank;
    size_t payload = 0;
    double seconds = 0;

    r.lines.timestamps = b->workload == GEN_STAMPED;
    for (size_t at = 0; at < FRESH_SIZE; at += b->read_size) {
        const uint8_t *data = wire + at;

        if (!b->cold)
            data = memcpy(read_buffer, data, b->read_size + UNMUX_HEADER_SIZE);
        const double start = now();
        payload += b->run(&r, (unmux_input){data, b->read_size});
        seconds += now() - start;
    }
    payload += b->run(&r, (unmux_input){wire, 0});
    if (payload != (b->run == copy_all ? FRESH_SIZE : s->payload))
        errx(EXIT_FAILURE, "wrong result: %zu bytes of payload, not %zu", payload, s->payload);
    return (iteration){FRESH_SIZE, s->frames, seconds};
}

static void add_methods(gen_workload workload, size_t read_size, bool cold)
{
    static const struct {
        const char *name;
        method *run;
    } methods[] = {{"memcpy", copy_all},
                   {"walk", walk_headers},
                   {"plain-split", split_plainly},
                   {"pull", pull},
                   {"drain", drain_greedily},
                   {"drain-budgeted", drain_in_turns},
                   {"split", split},
                   {"split-portable", split_portably},
                   {"lines-floor", find_lines},
                   {"lines", join_lines}};

    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        benchmark *b = allocate(1, sizeof *b);
        char name[64];

        *b = (benchmark){methods[i].run, workload, read_size, cold};
        snprintf(name, sizeof name, "%s/%s/%zu/%s", methods[i].name, gen_workloads[workload].name,
                 read_size, cold ? "cold" : "fresh");
        add_benchmark(name, iterate, b);
    }
}

static unmux_output new_output(void)
{
    return (unmux_output){allocate(LARGEST_READ, 1), 0, LARGEST_READ};
}

int main(int argc, char **argv)
{
    static const gen_workload workloads[] = {GEN_TINY, GEN_LOGS, GEN_BULK, GEN_STAMPED};

    atexit(check_stdout);
    read_buffer = allocate(LARGEST_READ + UNMUX_HEADER_SIZE, 1);
    blank = (reader){.out = new_output(), .err = new_output(), .path = unmux_fastest_path()};
    blank.lines.out = (unmux_line_buffer){.data = blank.out.data, .capacity = LARGEST_READ};
    blank.lines.err = (unmux_line_buffer){.data = blank.err.data, .capacity = LARGEST_READ};

    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
        for (size_t size = 4096; size <= LARGEST_READ; size *= 4)
            add_methods(workloads[i], size, false);
        add_methods(workloads[i], LARGEST_READ, true);
    }
    return run_benchmarks(argc, argv);
}
