# The targets are linked once, with the kernel as a library, so that a mutant can be loaded over it.
GENERATED := build/fuzz/generated
MUTANT_CC := $(FUZZ_CC) $(FUZZ_CHECKS_address)
MUTANT_SUPPORT := $(patsubst %.c,$(GENERATED)/obj/%.o,$(FUZZ_SUPPORT) fuzz/mutants/runner.c)

$(GENERATED)/obj/%.o: %.c $(COMMON)
	@mkdir -p $(@D)
	@$(MUTANT_CC) $(PROGRAM_FLAGS) -O1 -c -o $@ $<

$(GENERATED)/kernel.so: $(KERNEL) $(COMMON)
	@mkdir -p $(@D)
	@$(MUTANT_CC) -fPIC -shared -o $@ $(KERNEL)

$(FUZZ_TARGETS:%=$(GENERATED)/%): $(GENERATED)/%: $(GENERATED)/obj/fuzz/targets/%.o $(MUTANT_SUPPORT) \
		$(GENERATED)/kernel.so
	@$(MUTANT_CC) -o $@ $^ $($(@F)_LIBS)
$(call own_sources,$(GENERATED)/,$(GENERATED)/obj)

# The tests that try what the seeds let through. They are long, so they get no sanitizer.
MUTANT_TESTS := $(patsubst %,$(GENERATED)/plain/tests/%.o,shortcuts/work \
	$(addprefix kernel/,paths stays queue orders messages loads)) $(GENERATED)/plain/rest.a build/tests/shortcuts/counted.a

$(GENERATED)/plain/%.o: %.c $(COMMON)
	@mkdir -p $(@D)
	@$(CC) $(PROGRAM_FLAGS) -O2 -c -o $@ $<

$(GENERATED)/plain/rest.a: $(patsubst %.c,$(GENERATED)/plain/%.o,$(KERNEL) $(wildcard fuzz/model/*.c))
	@rm -f $@ && $(AR) rcs $@ $^

# The planted bugs come last, and alone, since their hunts are timed.
.PHONY: fuzz-mutants
fuzz-mutants: build/flags $(if $(filter planted,$(FUZZ_MUTANTS)),,$(FUZZ_TARGETS:%=$(GENERATED)/%) $(MUTANT_TESTS))
ifneq ($(FUZZ_MUTANTS),planted)
	@CC='$(CC)' MUTANT_CC='$(MUTANT_CC)' sh fuzz/mutants/generated.sh $(filter-out generated,$(FUZZ_MUTANTS))
endif
ifeq ($(filter-out planted,$(FUZZ_MUTANTS)),)
	@MAKE='$(MAKE)' sh fuzz/mutants/mutants.sh
endif
