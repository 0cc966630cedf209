# BRIEF=1 runs every benchmark too briefly to measure anything, as a check that they work.
export BRIEF

BENCHMARKS := latency latency-sweep bench bench-peers bench-node

# Nothing may run beside a benchmark.
ifneq ($(filter $(BENCHMARKS) latency-docker report,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

.PHONY: $(BENCHMARKS) latency-docker

include $(patsubst %,bench/%/rules.mk,latency throughput peers node report)
