FUZZ_SAMPLE ?= 60
FUZZ_SAMPLE_SEED ?= 1
export FUZZ_SAMPLE FUZZ_SAMPLE_SEED

# Targets and tests are linked once, with the kernel as a library, so that a mutant can be loaded
# over it. fuzz/mutants/judge.py asks for those that it needs.
GENERATED := build/fuzz/generated
MUTANT_CC := $(FUZZ_CC) $(FUZZ_CHECKS_address)
MUTANT_SUPPORT := $(patsubst %.c,$(GENERATED)/obj/%.o,$(FUZZ_SUPPORT)) $(GENERATED)/kernel.so

$(GENERATED)/obj/%.o: %.c $(COMMON)
	@mkdir -p $(@D)
	@$(MUTANT_CC) $(PROGRAM_FLAGS) -O1 -c -o $@ $<

$(GENERATED)/kernel.so: $(KERNEL) $(COMMON)
	@mkdir -p $(@D)
	@$(MUTANT_CC) -fPIC -shared -o $@ $(KERNEL)

$(FUZZ_TARGETS:%=$(GENERATED)/%): $(GENERATED)/%: $(GENERATED)/obj/fuzz/targets/%.o \
		$(GENERATED)/obj/fuzz/mutants/runner.o $(MUTANT_SUPPORT)
	@$(MUTANT_CC) -o $@ $^ -lm

$(patsubst tests/kernel/%.c,$(GENERATED)/test-%,$(wildcard tests/kernel/*.c)): $(GENERATED)/test-%: \
		$(GENERATED)/obj/tests/kernel/%.o $(MUTANT_SUPPORT)
	@$(MUTANT_CC) -o $@ $^ -lcmocka -lm

.PHONY: fuzz-mutants
fuzz-mutants: build/flags
ifneq ($(FUZZ_MUTANTS),planted)
	@export MUTANT_CC='$(MUTANT_CC)'; $(FUZZ_SCRIPT)mutants.score $(filter-out generated,$(FUZZ_MUTANTS))
endif
ifeq ($(filter-out planted,$(FUZZ_MUTANTS)),)
	@$(FUZZ_SCRIPT)mutants.planted $(FUZZ_BUGS)
endif
