build/npm/dockerode/installed:
	$(call NPM_INSTALL,--ignore-scripts dockerode@5.0.1)

build/tests/endpoint: tests/live/endpoint.c programs/follow/endpoint.c $(COMMON)
	$(COMPILE) -lcurl

build/tests/ca_folder.so: tests/live/ca_folder.c build/flags
	$(COMPILE) -shared -fPIC -ldl

# conda-forge's libcurl of each version, and a follower that is linked with it.
build/libcurl/%/include/curl/curl.h:
	micromamba create -q -y -p $(CURDIR)/build/libcurl/$* --override-channels -c conda-forge libcurl$(filter-out =newest,=$*)

build/libcurl/%/unmux-follow: build/libcurl/%/include/curl/curl.h $(FOLLOWER)
	$(COMPILE) -I$(@D)/include -L$(@D)/lib -Wl,-rpath,$(abspath $(@D))/lib $(FOLLOWER_LIBRARIES)
	ldd $@ | grep -F $(@D)/lib/libcurl

.PRECIOUS: build/libcurl/%/include/curl/curl.h

# 8.5.0 reads on while it is paused. 8.11.1 spins then, and refuses to remove a handle twice.
LIBCURLS ?= system 8.5.0 8.11.1 newest
QUIRKY_LIBCURLS := 8.5.0 8.11.1
followers = $(patsubst build/libcurl/system/%,build/%,$(1:%=build/libcurl/%/unmux-follow))
LIVE_NEEDS := all build/tests/endpoint build/tests/ca_folder.so build/npm/unmux/installed build/npm/dockerode/installed

.PHONY: test-live test-libcurl test-libcurl-brief
test-live: $(LIVE_NEEDS) build/unmux-follow
	sh tests/live/together.sh all build/unmux-follow

test-libcurl: $(LIVE_NEEDS) $(call followers,$(LIBCURLS))
	for follow in $(call followers,$(LIBCURLS)); do sh tests/live/together.sh all $$follow || exit; done

test-libcurl-brief: build/tests/ca_folder.so $(call followers,$(QUIRKY_LIBCURLS))
	sh tests/live/together.sh brief $(filter %-follow,$^)
