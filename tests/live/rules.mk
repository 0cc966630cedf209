build/npm/dockerode/installed:
	$(call NPM_INSTALL,--ignore-scripts dockerode@5.0.1)

# With no ASan, so that the tests can measure its memory.
build/tests/unmux-follow: $(FOLLOWER)
	$(COMPILE) $(if $(SANITIZE),-fsanitize=undefined -fno-sanitize-recover=all) $(FOLLOWER_LIBRARIES)

build/tests/endpoint: tests/live/endpoint.c programs/follow/endpoint.c $(COMMON)
	$(COMPILE) -lcurl

build/tests/ca_folder.so: tests/live/ca_folder.c build/flags
	$(COMPILE) -shared -fPIC -ldl

build/podman/bin/podman:
	micromamba create -q -y -p $(CURDIR)/build/podman --override-channels -c conda-forge podman

# conda-forge's libcurl of each version, and a follower that is linked with it.
build/libcurl/%/include/curl/curl.h:
	micromamba create -q -y -p $(CURDIR)/build/libcurl/$* --override-channels -c conda-forge libcurl$(filter-out =newest,=$*)

build/libcurl/%/unmux-follow: build/libcurl/%/include/curl/curl.h $(FOLLOWER)
	$(COMPILE) -I$(@D)/include -L$(@D)/lib -Wl,-rpath,$(abspath $(@D))/lib $(FOLLOWER_LIBRARIES)
	ldd $@ | grep -F $(@D)/lib/libcurl

.PRECIOUS: build/libcurl/%/include/curl/curl.h

# 8.5.0 reads on while it is paused. 8.11.1 spins then, and refuses to remove a handle twice.
LIBCURLS ?= system 8.5.0 8.11.1 newest
BRIEF_LIBCURLS := 8.5.0 8.11.1 newest
followers = $(patsubst build/libcurl/system/%,build/%,$(1:%=build/libcurl/%/unmux-follow))
MOCK_NEEDS := all build/unmux-follow build/tests/endpoint build/tests/ca_folder.so
DAEMON_NEEDS := all build/npm/unmux/installed build/npm/dockerode/installed build/podman/bin/podman

# Usage: $(call SIDE_BY_SIDE,COMMAND...), with each in quotes. The tests mostly wait.
SIDE_BY_SIDE = printf '%s\0' $1 | xargs -0 -P 0 -I {} sh -c 'log=$$({} 2>&1); status=$$?; \
	printf "== %s\n%s\n" "{}" "$$log"; exit $$status'
NODE_TEST := node --test-reporter=spec
mock_tests = $(foreach file,$2,'FOLLOW=$1 $(NODE_TEST) $(file)')
all_tests = $(call mock_tests,$1,$(wildcard tests/live/*.test.js)) \
	'FOLLOW=$1 sh bench/daemons/dockerd.sh $(NODE_TEST) tests/live/dockerd.js' \
	'FOLLOW=$1 sh bench/daemons/dockerd.sh $(NODE_TEST) tests/live/either.js' \
	'FOLLOW=$1 sh bench/daemons/podman.sh $(NODE_TEST) tests/live/either.js'

.PHONY: test-live test-libcurl test-libcurl-brief
test-live: $(MOCK_NEEDS) $(DAEMON_NEEDS) build/tests/unmux-follow
	@$(call SIDE_BY_SIDE,$(call all_tests,build/tests/unmux-follow))

test-libcurl: $(MOCK_NEEDS) $(DAEMON_NEEDS) $(call followers,$(LIBCURLS))
	@$(foreach f,$(call followers,$(LIBCURLS)),$(call SIDE_BY_SIDE,$(call all_tests,$f)) &&) true

test-libcurl-brief: build/tests/ca_folder.so $(call followers,$(BRIEF_LIBCURLS))
	@$(call SIDE_BY_SIDE,$(foreach f,$(filter %-follow,$^),$(call mock_tests,$f,tests/live/transfers.test.js)))
