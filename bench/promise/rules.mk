build/promise: bench/promise/main.c $(patsubst %,fuzz/model/%.c,service loop turns check) \
		build/libunmux.a $(COMMON)
	@echo "Building $@" && $(COMPILE) -lm

bench-promise: build/promise
	@build/promise $(if $(BRIEF),--loads 3) --csv build/results/promise.csv $(PROMISE_FLAGS)
