build/latency: $(wildcard bench/latency/*.c bench/latency/drains/*.c) corpus/gen.c \
		build/libunmux.a $(COMMON)
	@echo "Building $@" && $(COMPILE) -pthread -luv

# Three runs fit in a minute. The report takes more.
LATENCY_REPEATS := $(if $(filter report,$(MAKECMDGOALS)),5,3)
LATENCY_BRIEF := $(if $(BRIEF),--milliseconds 20 --repeats 1)

latency: build/latency
	@build/latency --scenario backlog,attach --repeats $(LATENCY_REPEATS) \
		--csv build/results/latency.csv $(LATENCY_BRIEF) $(LATENCY_FLAGS)
	@echo "Wrote build/results/latency.csv"

latency-sweep: build/latency
	@sh bench/latency/sweep.sh $(LATENCY_BRIEF) $(LATENCY_FLAGS)
