# `make test SANITIZE=` suits a compiler that has no sanitizers.
SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all

UNIT_TESTS := $(basename $(notdir $(wildcard tests/kernel/*.c)))
PROPERTY_TESTS := $(FUZZ_TARGETS:%=fuzz-%)
KERNEL_TESTS := $(UNIT_TESTS) $(foreach t,$(FUZZ_TARGETS),$(if $(filter programs/%,$($t_SOURCES)),,fuzz-$t))
TEST_SUPPORT := $(KERNEL) corpus/gen.c $(wildcard fuzz/model/*.c)
TEST_OBJECTS = $(patsubst %.c,$1/obj/%.o,$2)

# Builds the unit and property tests in folder $1, with compiler and flags $2 and libraries $3.
define test_build
$1/obj/%.o: %.c $$(COMMON)
	@mkdir -p $$(@D)
	@$2 $$(PROGRAM_FLAGS) -c -o $$@ $$<
$(UNIT_TESTS:%=$1/%): $1/%: \
		$(call TEST_OBJECTS,$1,tests/kernel/%.c $(TEST_SUPPORT))
	@$2 -o $$@ $$^ $3
$(PROPERTY_TESTS:%=$1/%): $1/fuzz-%: tests/replay.c \
		$(call TEST_OBJECTS,$1,fuzz/targets/%.c $(HARNESS) $(MUTATOR) $(TEST_SUPPORT))
	@$2 $$(PROGRAM_FLAGS) -DTARGET='"$$*"' -o $$@ $$^ $$($$*_LIBS) $3
$$(call own_sources,$1/fuzz-,$1/obj)
endef

TEST_CC = $(CC) $(CPPFLAGS) $(CFLAGS) -g $(SANITIZE)
$(eval $(call test_build,build/tests,$$(TEST_CC),$$(LDFLAGS) -lcmocka))

build/tests/unmux: $(call TEST_OBJECTS,build/tests,$(FILTER) $(KERNEL))
	@$(TEST_CC) $(LDFLAGS) -o $@ $^

build/tests/unmux-flaky: $(call TEST_OBJECTS,build/tests,$(FILTER) $(KERNEL) tests/flaky_io.c)
	@$(TEST_CC) $(LDFLAGS) -Wl,--wrap=read,--wrap=write -o $@ $^

RUN_SCRIPTS = @for script in $1; do echo "$$script"; CC='$(CC)' sh $$script || exit; done

.PHONY: test test-vendor test-bench test-fuzz
test: all $(addprefix build/tests/,$(UNIT_TESTS) $(PROPERTY_TESTS)) build/tests/unmux build/tests/unmux-flaky
	@for test in $(UNIT_TESTS) $(PROPERTY_TESTS); do build/tests/$$test || exit; done
	$(call RUN_SCRIPTS,tests/commands/*.sh)

test-vendor: all
	$(call RUN_SCRIPTS,tests/vendor/*.sh)

test-bench: build/latency build/throughput
	$(call RUN_SCRIPTS,tests/bench.sh)

test-fuzz: $(FUZZ_TARGETS:%=$(LIBFUZZER)/%)
	$(call RUN_SCRIPTS,tests/formats.sh tests/campaign.sh)

include $(wildcard tests/*/rules.mk)
