FILTER := $(wildcard hosts/filter/*.c)

build/unmux: $(FILTER) build/libunmux.a $(COMMON)
	$(COMPILE)
