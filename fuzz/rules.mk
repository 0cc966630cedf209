FUZZ_TARGETS := $(basename $(notdir $(wildcard fuzz/targets/*.c)))
HARNESS := $(wildcard fuzz/harness/*.c)
FUZZ_SUPPORT := $(HARNESS) $(wildcard fuzz/model/*.c) corpus/gen.c

FUZZ_TARGET ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 60
FUZZ_JOBS ?= 1
FUZZ_SANITIZER ?= address
FUZZ_MAX_SIZE ?= 16M
FUZZ_MINIMISE_SECONDS ?= 20
FUZZ_SOURCES := $(KERNEL) kernel/unmux.h
export FUZZ_SECONDS FUZZ_JOBS FUZZ_SANITIZER FUZZ_MAX_SIZE FUZZ_MINIMISE_SECONDS
export FUZZ_DECODER FUZZ_SOURCES

# libFuzzer is part of clang, so CC counts only if it names one.
FUZZ_CC := $(if $(findstring clang,$(CC)),$(CC),clang)
FUZZ_CHECKS_address := -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_CHECKS_memory := -fsanitize=memory -fsanitize-memory-track-origins
FUZZ_CHECKS := -g $(FUZZ_CHECKS_$(FUZZ_SANITIZER))

ifdef FUZZ_DECODER
override FUZZ_TARGET := adapter
FUZZ_SOURCES := $(filter %.c %.cc %.cpp,$(FUZZ_DECODER))
else ifneq ($(filter fuzz%,$(MAKECMDGOALS)),)
$(foreach t,$(filter-out $(FUZZ_TARGETS),$(FUZZ_TARGET)),\
	$(error no fuzz target is named $t; there are $(FUZZ_TARGETS)))
endif
ifneq ($(filter fuzz%,$(MAKECMDGOALS)),)
$(if $(FUZZ_CHECKS_$(FUZZ_SANITIZER)),,$(error FUZZ_SANITIZER is address or memory))
endif

# A campaign checks the kernel, and leaves the code around it to `make test`. Targets and buffers keep
# ASan's red zones around what the kernel is given, and the rest is built plain. MSan sees everything.
SPARED := -fno-sanitize=undefined -mllvm -asan-instrument-reads=0 -mllvm -asan-instrument-writes=0
UNCHECKED := -fno-sanitize=address,undefined

# Builds every target in folder $1: compiler $2 with flags $3, $4 for the kernel alone (it guides the
# engine), $5 if the rest is spared, more sources $6, and linker $7. A user's decoder is compiled as
# it is linked, and every time, as only the user knows what it depends on.
define fuzz_build
$1/obj/kernel/%.o: OWN_FLAGS := $4
$1/obj/%.o: OWN_FLAGS := $(if $5,$(UNCHECKED))
$1/obj/fuzz/targets/%.o $1/obj/fuzz/harness/buffers.o: OWN_FLAGS := $(if $5,$(SPARED))
$1/obj/%.o: %.c $$(COMMON) fuzz/rules.mk
	@mkdir -p $$(@D)
	@$2 $$(PROGRAM_FLAGS) $$(CPPFLAGS) $$(CFLAGS) $3 $$(OWN_FLAGS) -c -o $$@ $$<
$(FUZZ_TARGETS:%=$1/%): $1/%: $1/obj/fuzz/targets/%.o $1/obj/fuzz/engines/sanitizer.o
$1/adapter: $1/obj/fuzz/adapter/target.o FORCE
$1/adapter: DECODER_FLAGS = -fsanitize-link-c++-runtime -Ifuzz/adapter $$(CPPFLAGS) $$(FUZZ_DECODER) -lstdc++
$(FUZZ_TARGETS:%=$1/%) $1/adapter: $(patsubst %.c,$1/obj/%.o,$(KERNEL) $(FUZZ_SUPPORT) $6)
	@echo "Linking $$@"
	@$(firstword $7) -o $$@ $$(filter %.o,$$^) $$(DECODER_FLAGS) $(wordlist 2,$(words $7),$7) $$(LDFLAGS)
endef

MUTATOR := fuzz/engines/mutator.c fuzz/engines/share.c
LIBFUZZER_MUTATOR := $(MUTATOR) fuzz/engines/mutator_libfuzzer.c
LIBFUZZER := build/fuzz/libfuzzer-$(FUZZ_SANITIZER)
AFL := build/fuzz/afl-$(FUZZ_SANITIZER)
COVERAGE := build/fuzz/coverage
PROFILE := -fprofile-instr-generate -fcoverage-mapping
# Tracing comparisons would take half of a campaign's time. The mutator and the dictionary know the
# few values that the kernel looks for.
EDGES := -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth
AFL_KERNEL_ONLY := AFL_LLVM_ALLOWLIST=fuzz/engines/afl.allowlist
WRAPS := -Wl,--wrap=main,--wrap=LLVMFuzzerTestOneInput
export AFL_QUIET := 1

ifdef LIB_FUZZING_ENGINE
# As OSS-Fuzz builds: the caller's flags choose the sanitizer and the instrumentation.
LIBFUZZER := build/fuzz/custom
$(eval $(call fuzz_build,$(LIBFUZZER),$$(CC),,,,$(LIBFUZZER_MUTATOR),$$(CXX) $$(CXXFLAGS) $$(LIB_FUZZING_ENGINE)))
else
$(eval $(call fuzz_build,$(LIBFUZZER),$$(FUZZ_CC),$$(FUZZ_CHECKS),$$(EDGES),yes,\
	$(LIBFUZZER_MUTATOR) fuzz/engines/features.c fuzz/engines/minimise.c,\
	$$(FUZZ_CC) $$(CFLAGS) $$(FUZZ_CHECKS) -fsanitize=fuzzer $$(WRAPS)))
endif
$(eval $(call fuzz_build,$(AFL),$$(AFL_KERNEL_ONLY) afl-clang-fast,$$(FUZZ_CHECKS),,yes,,\
	afl-clang-fast $$(CFLAGS) $$(FUZZ_CHECKS) -fsanitize=fuzzer))
$(eval $(call fuzz_build,$(COVERAGE),$$(FUZZ_CC),,$$(PROFILE),,,\
	$$(FUZZ_CC) $$(PROFILE) -fsanitize=fuzzer))
# Unoptimised, and with llvm-cov's counters, so that branches in the source are edges.
$(eval $(call fuzz_build,build/fuzz/branches,$$(FUZZ_CC),,\
	-O0 -fsanitize=fuzzer-no-link $$(PROFILE),,,$$(FUZZ_CC) $$(PROFILE) -fsanitize=fuzzer))

build/fuzz/afl-mutator.so: $(MUTATOR) fuzz/engines/mutator_afl.c fuzz/harness/scale.c fuzz/model/reference.c $(COMMON)
	@mkdir -p $(@D)
	@$(CC) $(PROGRAM_FLAGS) -O2 -shared -fPIC -o $@ $(filter %.c,$^)

.PHONY: fuzz fuzz-afl fuzz-targets fuzz-replay fuzz-coverage fuzz-seeds
fuzz-targets: $(FUZZ_TARGET:%=$(LIBFUZZER)/%)
	@sh fuzz/campaign/export.sh $(LIBFUZZER) '$(or $(OUT),$(LIBFUZZER))' $(FUZZ_TARGET)

# Whichever engine runs, the libFuzzer build confirms and minimises the findings, and the coverage
# build measures what was reached.
fuzz fuzz-afl: $(FUZZ_TARGET:%=$(LIBFUZZER)/%) $(FUZZ_TARGET:%=$(COVERAGE)/%)

fuzz:
	@sh fuzz/campaign/campaign.sh libfuzzer $(LIBFUZZER) $(LIBFUZZER) $(FUZZ_TARGET)

fuzz-afl: $(FUZZ_TARGET:%=$(AFL)/%) build/fuzz/afl-mutator.so
	@sh fuzz/campaign/campaign.sh afl $(AFL) $(LIBFUZZER) $(FUZZ_TARGET)

fuzz-replay: $(FUZZ_TARGET:%=$(LIBFUZZER)/%)
	$(if $(FUZZ_INPUT),,$(error name a file: make fuzz-replay FUZZ_TARGET=decode FUZZ_INPUT=FILE))
	@for target in $^; do sh fuzz/campaign/replay.sh $$target '$(FUZZ_INPUT)' >&2 || exit; done

fuzz-coverage: $(FUZZ_TARGETS:%=$(COVERAGE)/%)
	@sh fuzz/campaign/coverage.sh $(FUZZ_TARGETS)

fuzz-seeds: $(FUZZ_TARGETS:%=build/fuzz/branches/%) build/unmux-gen
	@sh fuzz/campaign/seeds.sh $(FUZZ_TARGETS)

include fuzz/mutants/rules.mk
