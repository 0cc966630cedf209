FOLLOWER = $(wildcard programs/follow/*.c) build/libunmux.a $(COMMON)
FOLLOWER_LIBRARIES := -luv -lcurl -ljansson

build/unmux-follow: $(FOLLOWER)
	$(COMPILE) $(FOLLOWER_LIBRARIES)

.PHONY: follow
follow: build/unmux-follow
