build/latency: $(wildcard bench/latency/*.c bench/latency/drains/*.c) corpus/gen.c \
		build/libunmux.a $(COMMON)
	@echo "Building $@" && $(COMPILE) -pthread -luv

build/obj/shim.o: bench/throughput/shim.cc $(COMMON)
	$(CXX) -O2 -Wall -Wextra $(CXXFLAGS) -c -o $@ $<

build/throughput: $(wildcard bench/throughput/*.c) corpus/gen.c build/obj/shim.o \
		build/libunmux.a $(COMMON)
	$(COMPILE) -lbenchmark -lstdc++ -pthread

build/node-producer: bench/node/producer.c $(patsubst %,bench/latency/%.c,cores feeder script) \
		corpus/gen.c build/libunmux.a $(COMMON)
	$(COMPILE) -luv

# Debian's Go packages are found by path, not as modules.
GO := GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE='$(CURDIR)/build/go-cache' go

build/stdcopy: bench/peers/stdcopy.go
	$(GO) build -o $@ $<

build/npm/peers/installed:
	$(call NPM_INSTALL,--ignore-scripts docker-modem-1@npm:docker-modem@1.0.9 \
		docker-modem-5@npm:docker-modem@5.0.7 docker-stream-cleanser@1.0.1)

# BRIEF=1 runs every benchmark too briefly to measure anything, as a check that they work.
export BRIEF
LATENCY_BRIEF := $(if $(BRIEF),--milliseconds 40 --repeats 1)
BENCH_TIME := $(if $(BRIEF),--benchmark_min_time=0.001 --benchmark_repetitions=2,\
	--benchmark_min_time=0.002 --benchmark_repetitions=31)

BENCHMARKS := latency latency-sweep bench bench-peers bench-node

# Nothing may run beside a benchmark.
ifneq ($(filter $(BENCHMARKS) report,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

.PHONY: $(BENCHMARKS)
latency: build/latency
	@build/latency --csv build/results/latency.csv $(LATENCY_BRIEF) $(LATENCY_FLAGS)
	@echo "Wrote build/results/latency.csv"

latency-sweep: build/latency
	@sh bench/latency/sweep.sh $(LATENCY_BRIEF) $(LATENCY_FLAGS)

bench: build/throughput
	build/throughput $(BENCH_TIME) --benchmark_enable_random_interleaving \
		--benchmark_report_aggregates_only --benchmark_out=build/results/throughput.json $(BENCH_FLAGS)

bench-peers: all build/stdcopy build/npm/peers/installed
	@sh bench/peers/speed.sh
	@sh bench/peers/behaviour.sh

bench-node: all build/node-producer build/npm/peers/installed build/npm/addon/installed
	@mkdir -p build/peers
	@node bench/node/main.js

include bench/report/rules.mk
