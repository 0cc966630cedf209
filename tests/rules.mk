# `make test SANITIZE=` suits a compiler that has no sanitizers.
SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all

KERNEL_TESTS := $(basename $(notdir $(wildcard tests/kernel/*.c))) \
	$(patsubst fuzz/targets/%.c,fuzz-%,$(wildcard fuzz/targets/*.c))
TEST_SUPPORT := $(KERNEL) corpus/gen.c $(wildcard fuzz/model/*.c)
TEST_OBJECTS = $(patsubst %.c,$1/obj/%.o,$2)

# Builds the kernel's tests in folder $1, with compiler and flags $2 and libraries $3.
define test_build
$1/obj/%.o: %.c $$(COMMON)
	@mkdir -p $$(@D)
	@$2 $$(PROGRAM_FLAGS) -c -o $$@ $$<
$(patsubst %,$1/%,$(filter-out fuzz-%,$(KERNEL_TESTS))): $1/%: \
		$(call TEST_OBJECTS,$1,tests/kernel/%.c $(TEST_SUPPORT))
	@$2 -o $$@ $$^ $3
$(patsubst %,$1/%,$(filter fuzz-%,$(KERNEL_TESTS))): $1/fuzz-%: tests/replay.c \
		$(call TEST_OBJECTS,$1,fuzz/targets/%.c $(HARNESS) fuzz/engines/mutator.c $(TEST_SUPPORT))
	@$2 $$(PROGRAM_FLAGS) -DTARGET='"$$*"' -o $$@ $$^ $3
endef

TEST_CC = $(CC) $(CPPFLAGS) $(CFLAGS) -g $(SANITIZE)
$(eval $(call test_build,build/tests,$$(TEST_CC),$$(LDFLAGS) -lcmocka))

build/tests/unmux: $(call TEST_OBJECTS,build/tests,$(FILTER) $(KERNEL))
	@$(TEST_CC) $(LDFLAGS) -o $@ $^

build/tests/unmux-flaky: $(call TEST_OBJECTS,build/tests,$(FILTER) $(KERNEL) tests/flaky_io.c)
	@$(TEST_CC) $(LDFLAGS) -Wl,--wrap=read,--wrap=write -o $@ $^

RUN_SCRIPTS = @for script in $1; do echo "$$script"; CC='$(CC)' sh $$script || exit; done

.PHONY: test test-vendor test-bench test-fuzz
test: all $(KERNEL_TESTS:%=build/tests/%) build/tests/unmux build/tests/unmux-flaky
	@for test in $(KERNEL_TESTS); do build/tests/$$test || exit; done
	$(call RUN_SCRIPTS,tests/commands/*.sh)

test-vendor: all
	$(call RUN_SCRIPTS,tests/vendor/*.sh)

test-bench: build/latency build/throughput
	$(call RUN_SCRIPTS,tests/bench.sh)

test-fuzz:
	$(call RUN_SCRIPTS,tests/campaign.sh)

include $(wildcard tests/*/rules.mk)
