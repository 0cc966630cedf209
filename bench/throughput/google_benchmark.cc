#include "google_benchmark.h"

#include <algorithm>
#include <benchmark/benchmark.h>

// Noise only ever adds time, so the best repetition says most: the least time, the greatest rate.
static double smallest(const std::vector<double> &values)
{
    return *std::min_element(values.begin(), values.end());
}

static double largest(const std::vector<double> &values)
{
    return *std::max_element(values.begin(), values.end());
}

void add_benchmark(const char *name, iteration (*iterate)(void *), void *context)
{
    auto body = [=](benchmark::State &state) {
        size_t bytes = 0, frames = 0;

        while (state.KeepRunning()) {
            const iteration work = iterate(context);

            state.SetIterationTime(work.seconds);
            bytes += work.bytes;
            frames += work.frames;
        }
        state.SetBytesProcessed(static_cast<int64_t>(bytes));
        state.SetItemsProcessed(static_cast<int64_t>(frames));
    };
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
    benchmark::RegisterBenchmark(name, body)
        ->UseManualTime()
        ->ComputeStatistics("min", smallest)
        ->ComputeStatistics("max", largest)
        ->Unit(benchmark::kMicrosecond);
}

int run_benchmarks(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 2;
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return 0;
}
