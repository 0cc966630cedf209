build/unmux-follow: $(wildcard hosts/follow/*.c) build/libunmux.a $(COMMON)
	$(COMPILE) -luv -lcurl -ljansson

.PHONY: follow
follow: build/unmux-follow
