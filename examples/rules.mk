FILTER := $(wildcard examples/filter/*.c)

build/unmux: $(FILTER) build/libunmux.a $(COMMON)
	$(COMPILE)
