build/node-producer: bench/node/producer.c $(patsubst %,bench/latency/%.c,cores feeder traffic) \
		corpus/gen.c build/libunmux.a $(COMMON)
	$(COMPILE) -luv -lm

bench-node: all build/node-producer build/npm/peers/installed build/npm/unmux/installed
	@mkdir -p build/peers
	@node bench/node/main.js
