FUZZ_SAMPLE ?= 100
FUZZ_SAMPLE_SEED ?= 1
export FUZZ_SAMPLE FUZZ_SAMPLE_SEED

# Targets and tests are linked once, with the kernel as a library, so that a mutant can be loaded
# over it. fuzz/mutants/judge.py asks for those that it needs.
GENERATED := build/fuzz/generated
MUTANT_CC := $(FUZZ_CC) $(FUZZ_CHECKS_address)
MUTANT_SUPPORT := $(patsubst %.c,$(GENERATED)/obj/%.o,$(FUZZ_SUPPORT))

$(GENERATED)/obj/%.o: %.c $(COMMON)
	@mkdir -p $(@D)
	@$(MUTANT_CC) $(PROGRAM_FLAGS) -O1 -c -o $@ $<

$(GENERATED)/kernel.so: $(KERNEL) $(COMMON)
	@mkdir -p $(@D)
	@$(MUTANT_CC) -fPIC -shared -o $@ $(KERNEL)

$(FUZZ_TARGETS:%=$(GENERATED)/%): $(GENERATED)/%: $(GENERATED)/obj/fuzz/targets/%.o $(MUTANT_SUPPORT) \
		$(GENERATED)/kernel.so
	@$(MUTANT_CC) -fsanitize=fuzzer -o $@ $^ -lm

# The tests are long, so they get no sanitizer.
$(GENERATED)/plain/%.o: %.c $(COMMON)
	@mkdir -p $(@D)
	@$(CC) $(PROGRAM_FLAGS) -O2 -c -o $@ $<

$(GENERATED)/plain/kernel.so: $(KERNEL) $(COMMON)
	@mkdir -p $(@D)
	@$(CC) -O2 -fPIC -shared -o $@ $(KERNEL)

MUTANT_TESTS := $(patsubst tests/kernel/%.c,$(GENERATED)/test-%,$(wildcard tests/kernel/*.c))
$(MUTANT_TESTS): $(GENERATED)/test-%: $(GENERATED)/plain/tests/kernel/%.o \
		$(patsubst %.c,$(GENERATED)/plain/%.o,$(wildcard fuzz/model/*.c) corpus/gen.c) $(GENERATED)/plain/kernel.so
	@$(CC) -o $@ $^ -lcmocka -lm

.PHONY: fuzz-mutants
fuzz-mutants: build/flags
ifneq ($(FUZZ_MUTANTS),planted)
	@export MUTANT_CC='$(MUTANT_CC)'; $(FUZZ_SCRIPT)mutants.score $(filter-out generated,$(FUZZ_MUTANTS))
endif
ifeq ($(filter-out planted,$(FUZZ_MUTANTS)),)
	@$(FUZZ_SCRIPT)mutants.planted $(FUZZ_BUGS)
endif
