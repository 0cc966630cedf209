build/latency: $(wildcard bench/latency/*.c bench/latency/drains/*.c) corpus/gen.c \
		build/libunmux.a $(COMMON)
	@echo "Building $@" && $(COMPILE) -pthread -luv

build/obj/shim.o: bench/throughput/shim.cc $(COMMON)
	$(CXX) -O2 -Wall -Wextra $(CXXFLAGS) -c -o $@ $<

build/throughput: $(wildcard bench/throughput/*.c) corpus/gen.c build/obj/shim.o \
		build/libunmux.a $(COMMON)
	$(COMPILE) -lbenchmark -lstdc++ -pthread

.PHONY: latency latency-sweep bench bench-peers bench-node report
latency: build/latency
	@build/latency --csv build/results/latency.csv $(LATENCY_FLAGS)
	@echo "Wrote build/results/latency.csv"

latency-sweep: build/latency
	@sh bench/latency/sweep.sh $(LATENCY_FLAGS)

bench: build/throughput
	build/throughput --benchmark_min_time=0.05 --benchmark_repetitions=9 \
		--benchmark_enable_random_interleaving --benchmark_report_aggregates_only \
		--benchmark_out=build/results/throughput.json $(BENCH_FLAGS)
