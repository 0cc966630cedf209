/* Times each method on each workload and read size. A benchmark is named
 * method/workload/read size/cache, where the cache is
 *   fresh: each read is first copied into one buffer, untimed, as a read() would leave it;
 *   cold:  reads lie in place in a stream that is far larger than the caches. */
#include <algorithm>
#include <benchmark/benchmark.h>
#include <chrono>

#include "bench/allocate.h"
#include "programs/common/stdout.h"
extern "C" {
#include "corpus/gen.h"
#include "methods.h"
}

using std::chrono::steady_clock;

constexpr size_t FRESH_SIZE = 4 << 20;
constexpr size_t COLD_COPIES = 64;
constexpr size_t LARGEST_READ = 1 << 16;

static const std::pair<const char *, method *> methods[] = {
    {"memcpy", copy_all},
    {"walk", walk_headers},
    {"plain-split", split_plainly},
    {"pull", pull},
    {"drain", drain_greedily},
    {"drain-budgeted", drain_in_turns},
    {"split", split},
    {"split-portable", split_portably},
    {"lines-floor", find_lines},
    {"lines", join_lines},
};

struct stream {
    uint8_t *wire; /* COLD_COPIES of one generated stream */
    size_t payload, frames;
};

static reader blank;
static uint8_t *read_buffer;

static uint8_t *new_bytes(size_t size)
{
    return static_cast<uint8_t *>(allocate(size, 1));
}

static const stream &stream_of(gen_workload workload)
{
    static stream streams[GEN_WORKLOADS];
    static gen g;
    stream &s = streams[workload];
    size_t size = 0;

    if (s.wire)
        return s;
    s.wire = new_bytes(COLD_COPIES * FRESH_SIZE + UNMUX_HEADER_SIZE);
    gen_start(&g, workload, FRESH_SIZE, 1);
    for (gen_chunk chunk; gen_next(&g, &chunk); size += chunk.size) {
        memcpy(s.wire + size, chunk.data, chunk.size);
        s.payload += chunk.stream ? chunk.size : 0;
        s.frames += !chunk.stream;
    }
    for (size_t i = 1; i < COLD_COPIES; i++)
        memcpy(s.wire + i * FRESH_SIZE, s.wire, FRESH_SIZE);
    return s;
}

static void measure(benchmark::State &state, method *run, gen_workload workload, size_t read_size,
                    bool cold)
{
    static size_t next_copy; /* the one that has been left alone longest */
    const stream &s = stream_of(workload);

    while (state.KeepRunning()) {
        const uint8_t *wire = s.wire + (cold ? (++next_copy % COLD_COPIES) * FRESH_SIZE : 0);
        std::chrono::duration<double> spent{};
        reader r = blank;
        size_t payload = 0;

        r.lines.timestamps = workload == GEN_STAMPED;
        for (size_t at = 0; at < FRESH_SIZE; at += read_size) {
            if (!cold)
                memcpy(read_buffer, wire + at, read_size + UNMUX_HEADER_SIZE);
            const auto start = steady_clock::now();
            payload += run(&r, {cold ? wire + at : read_buffer, read_size});
            spent += steady_clock::now() - start;
        }
        payload += run(&r, {wire, 0});
        if (payload != (run == copy_all ? FRESH_SIZE : s.payload))
            errx(EXIT_FAILURE, "wrong result: %zu bytes of payload, not %zu", payload, s.payload);
        state.SetIterationTime(spent.count());
    }
    state.SetBytesProcessed(state.iterations() * int64_t(FRESH_SIZE));
    state.SetItemsProcessed(state.iterations() * int64_t(s.frames));
}

static void add_methods(gen_workload workload, size_t read_size, bool cold)
{
    for (const auto &[method_name, run] : methods) {
        char name[64];

        snprintf(name, sizeof name, "%s/%s/%zu/%s", method_name, gen_workloads[workload].name,
                 read_size, cold ? "cold" : "fresh");
        /* Noise only ever adds time, so the best repetition says most. */
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
        benchmark::RegisterBenchmark(name, measure, run, workload, read_size, cold)
            ->UseManualTime()
            ->ComputeStatistics("min",
                                [](auto &v) { return *std::min_element(v.begin(), v.end()); })
            ->ComputeStatistics("max",
                                [](auto &v) { return *std::max_element(v.begin(), v.end()); })
            ->Unit(benchmark::kMicrosecond);
    }
}

int main(int argc, char **argv)
{
    atexit(check_stdout);
    read_buffer = new_bytes(LARGEST_READ + UNMUX_HEADER_SIZE);
    blank.path = unmux_fastest_path();
    blank.out = {new_bytes(LARGEST_READ), 0, LARGEST_READ};
    blank.err = {new_bytes(LARGEST_READ), 0, LARGEST_READ};
    blank.lines.out.data = blank.out.data;
    blank.lines.err.data = blank.err.data;
    blank.lines.out.capacity = blank.lines.err.capacity = LARGEST_READ;

    for (const gen_workload workload : {GEN_TINY, GEN_LOGS, GEN_BULK, GEN_STAMPED}) {
        for (size_t size = 4096; size <= LARGEST_READ; size *= 4)
            add_methods(workload, size, false);
        add_methods(workload, LARGEST_READ, true);
    }
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 2;
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
}
