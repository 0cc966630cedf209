FILTER := $(wildcard programs/filter/*.c)

build/unmux: $(FILTER) build/libunmux.a $(COMMON)
	$(COMPILE)
