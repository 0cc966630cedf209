build/obj/throughput.o: bench/throughput/main.cc $(COMMON)
	$(CXX) -std=c++17 -O2 -Wall -Wextra -Ikernel -I. $(CPPFLAGS) $(CXXFLAGS) -c -o $@ $<

build/throughput: $(wildcard bench/throughput/*.c) corpus/gen.c build/obj/throughput.o \
		build/libunmux.a $(COMMON)
	$(COMPILE) -lbenchmark -lstdc++ -pthread

BENCH_TIME := $(if $(BRIEF),--benchmark_min_time=0.001 --benchmark_repetitions=2,\
	--benchmark_min_time=0.002 --benchmark_repetitions=21)

bench: build/throughput
	build/throughput $(BENCH_TIME) --benchmark_enable_random_interleaving \
		--benchmark_report_aggregates_only --benchmark_out=build/results/throughput.json $(BENCH_FLAGS)
