# BRIEF=1 runs every benchmark too briefly to measure anything, as a check that they work.
export BRIEF

BENCHMARKS := latency latency-sweep latency-targets bench-promise bench bench-peers bench-node
ROOT_BENCHMARKS := latency-docker bench-recipe

# Nothing may run beside a benchmark.
ifneq ($(filter $(BENCHMARKS) $(ROOT_BENCHMARKS) report,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

.PHONY: $(BENCHMARKS) $(ROOT_BENCHMARKS)

include $(patsubst %,bench/%/rules.mk,latency promise throughput peers node recipe report)
