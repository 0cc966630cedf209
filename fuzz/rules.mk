FUZZ_TARGETS := $(basename $(notdir $(wildcard fuzz/targets/*.c)))
HARNESS := $(wildcard fuzz/harness/*.c)
FUZZ_SUPPORT := $(HARNESS) $(wildcard tests/reference*.c) tests/guard.c corpus/gen.c

FUZZ_TARGET ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 60
FUZZ_JOBS ?= 1
FUZZ_SANITIZER ?= address
export FUZZ_SECONDS FUZZ_JOBS FUZZ_SANITIZER

FUZZ_CC := $(if $(filter default,$(origin CC)),clang,$(CC))
FUZZ_CHECKS_address := -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_CHECKS_memory := -fsanitize=memory -fsanitize-memory-track-origins
FUZZ_CHECKS := -g $(FUZZ_CHECKS_$(FUZZ_SANITIZER))

ifneq ($(filter fuzz%,$(MAKECMDGOALS)),)
$(foreach t,$(filter-out $(FUZZ_TARGETS),$(FUZZ_TARGET)),\
	$(error no fuzz target is named $t; there are $(FUZZ_TARGETS)))
$(if $(FUZZ_CHECKS_$(FUZZ_SANITIZER)),,$(error FUZZ_SANITIZER is address or memory))
endif

# Builds every target in folder $1: compiler $2 with flags $3, $4 for the kernel alone (it guides the
# engine), more sources $5, and linker $6.
define fuzz_build
$1/obj/kernel/%.o: GUIDE := $4
$1/obj/%.o: %.c $$(COMMON)
	@mkdir -p $$(@D)
	@$2 $$(PROGRAM_FLAGS) $$(CPPFLAGS) $$(CFLAGS) $3 $$(GUIDE) -c -o $$@ $$<
$(FUZZ_TARGETS:%=$1/%): $1/%: $1/obj/fuzz/targets/%.o \
		$(patsubst %.c,$1/obj/%.o,$(KERNEL) $(FUZZ_SUPPORT) $5)
	@echo "Linking $$@"
	@$(firstword $6) -o $$@ $$^ $(wordlist 2,$(words $6),$6) $$(LDFLAGS)
endef

MUTATOR := fuzz/engines/mutator.c fuzz/engines/mutator_libfuzzer.c
LIBFUZZER := build/fuzz/libfuzzer-$(FUZZ_SANITIZER)
AFL := build/fuzz/afl-$(FUZZ_SANITIZER)
PROFILE := -fprofile-instr-generate -fcoverage-mapping
export AFL_QUIET := 1

ifdef LIB_FUZZING_ENGINE
# As OSS-Fuzz builds: the caller's flags choose the sanitizer and the instrumentation.
LIBFUZZER := build/fuzz/custom
$(eval $(call fuzz_build,$(LIBFUZZER),$$(CC),,,$(MUTATOR),$$(CXX) $$(CXXFLAGS) $$(LIB_FUZZING_ENGINE)))
else
$(eval $(call fuzz_build,$(LIBFUZZER),$$(FUZZ_CC),$$(FUZZ_CHECKS),-fsanitize=fuzzer-no-link,$(MUTATOR),\
	$$(FUZZ_CC) $$(CFLAGS) $$(FUZZ_CHECKS) -fsanitize=fuzzer))
endif
$(eval $(call fuzz_build,$(AFL),afl-clang-fast,$$(FUZZ_CHECKS),,,\
	afl-clang-fast $$(CFLAGS) $$(FUZZ_CHECKS) -fsanitize=fuzzer))
$(eval $(call fuzz_build,build/fuzz/coverage,$$(FUZZ_CC),$$(PROFILE),,,\
	$$(FUZZ_CC) $$(PROFILE) -fsanitize=fuzzer))
# Unoptimised, and with llvm-cov's counters, so that branches in the source are edges.
$(eval $(call fuzz_build,build/fuzz/branches,$$(FUZZ_CC),,\
	-O0 -fsanitize=fuzzer-no-link $$(PROFILE),,$$(FUZZ_CC) $$(PROFILE) -fsanitize=fuzzer))

build/fuzz/afl-mutator.so: fuzz/engines/mutator.c fuzz/engines/mutator_afl.c tests/reference.c $(COMMON)
	@mkdir -p $(@D)
	@$(CC) $(PROGRAM_FLAGS) -O2 -shared -fPIC -o $@ $(filter %.c,$^)

.PHONY: fuzz fuzz-afl fuzz-targets fuzz-replay fuzz-coverage fuzz-seeds
fuzz-targets: $(FUZZ_TARGET:%=$(LIBFUZZER)/%)
	$(if $(OUT),for t in $(FUZZ_TARGET); do \
		cp $(LIBFUZZER)/$$t '$(OUT)' && cp fuzz/engines/unmux.dict '$(OUT)'/$$t.dict || exit; done)

fuzz: $(FUZZ_TARGET:%=$(LIBFUZZER)/%)
	@sh fuzz/campaign/campaign.sh libfuzzer $(LIBFUZZER) $(LIBFUZZER) $(FUZZ_TARGET)

# Findings are confirmed and minimised with the libFuzzer build, whichever engine made them.
fuzz-afl: $(FUZZ_TARGET:%=$(AFL)/%) $(FUZZ_TARGET:%=$(LIBFUZZER)/%) build/fuzz/afl-mutator.so
	@sh fuzz/campaign/campaign.sh afl $(AFL) $(LIBFUZZER) $(FUZZ_TARGET)

fuzz-replay: $(FUZZ_TARGET:%=$(LIBFUZZER)/%)
	$(if $(FUZZ_INPUT),,$(error name a file: make fuzz-replay FUZZ_TARGET=decode FUZZ_INPUT=FILE))
	@for target in $^; do FUZZ_EXPLAIN=1 $$target -timeout=5 '$(FUZZ_INPUT)' || exit; done

fuzz-coverage: $(FUZZ_TARGETS:%=build/fuzz/coverage/%)
	@sh fuzz/campaign/coverage.sh $(FUZZ_TARGETS)

fuzz-seeds: $(FUZZ_TARGETS:%=build/fuzz/branches/%) build/unmux-gen
	@sh fuzz/campaign/seeds.sh $(FUZZ_TARGETS)

include fuzz/mutants/rules.mk
