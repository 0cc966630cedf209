FUZZ_TARGETS := $(basename $(notdir $(wildcard fuzz/targets/*.c)))
HARNESS := $(wildcard fuzz/harness/*.c)
FUZZ_SUPPORT := $(HARNESS) $(wildcard fuzz/model/*.c) corpus/gen.c

# A target NAME that needs more than the kernel has a file fuzz/targets/NAME.mk, which sets
# NAME_SOURCES and perhaps NAME_LIBS. Sources in programs/ are under test, as the kernel is.
include $(wildcard fuzz/targets/*.mk)
FUZZED_PROGRAMS := $(sort $(filter programs/%,$(foreach t,$(FUZZ_TARGETS),$($t_SOURCES))))

# Makes each target's program, named $1NAME, depend on the objects in folder $2 of its own sources.
own_sources = $(foreach t,$(FUZZ_TARGETS),$(eval $1$t: $(patsubst %.c,$2/%.o,$($t_SOURCES))))

FUZZ_TARGET ?= $(FUZZ_TARGETS)
FUZZ_SANITIZER ?= address

# libFuzzer is part of clang, so CC counts only if it names one.
FUZZ_CC := $(if $(findstring clang,$(CC)),$(CC),clang)
FUZZ_CHECKS_address := -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_CHECKS_memory := -fsanitize=memory -fsanitize-memory-track-origins
FUZZ_CHECKS := -g $(FUZZ_CHECKS_$(FUZZ_SANITIZER))

ifdef FUZZ_DECODER
override FUZZ_TARGET := adapter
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

# Builds every target in folder $1: compiler $2 with flags $3, $4 for the code under test alone (it
# guides the engine), $5 if the rest is spared, more sources $6, and linker $7. A user's decoder is
# compiled as it is linked, and every time, as only the user knows what it depends on.
define fuzz_build
$1/obj/kernel/%.o $1/obj/programs/%.o: OWN_FLAGS := $4
$1/obj/%.o: OWN_FLAGS := $(if $5,$(UNCHECKED))
$1/obj/fuzz/targets/%.o $1/obj/fuzz/harness/buffers.o: OWN_FLAGS := $(if $5,$(SPARED))
$1/obj/%.o: %.c $$(COMMON) fuzz/rules.mk
	@mkdir -p $$(@D)
	@$2 $$(PROGRAM_FLAGS) $$(CPPFLAGS) $$(CFLAGS) $3 $$(OWN_FLAGS) -c -o $$@ $$<
$(FUZZ_TARGETS:%=$1/%): $1/%: $1/obj/fuzz/targets/%.o $1/obj/fuzz/engines/sanitizer.o
$$(call own_sources,$1/,$1/obj)
$1/adapter: $1/obj/fuzz/adapter/target.o FORCE
$1/adapter: DECODER_FLAGS = -fsanitize-link-c++-runtime -Ifuzz/adapter $$(CPPFLAGS) $$(FUZZ_DECODER) -lstdc++
$(FUZZ_TARGETS:%=$1/%) $1/adapter: $(patsubst %.c,$1/obj/%.o,$(KERNEL) $(FUZZ_SUPPORT) $6)
	@echo "Linking $$@"
	@$(firstword $7) -o $$@ $$(filter %.o,$$^) $$($$(@F)_LIBS) $$(DECODER_FLAGS) $(wordlist 2,$(words $7),$7) $$(LDFLAGS)
endef

MUTATOR := fuzz/engines/mutator.c fuzz/engines/mutator_log.c
LIBFUZZER_MUTATOR := $(MUTATOR) fuzz/engines/time_share.c fuzz/engines/mutator_libfuzzer.c
LIBFUZZER := build/fuzz/libfuzzer-$(FUZZ_SANITIZER)
AFL := build/fuzz/afl-$(FUZZ_SANITIZER)
COVERAGE := build/fuzz/coverage
PROFILE := -fprofile-instr-generate -fcoverage-mapping
# Tracing comparisons would take half of a campaign's time. The mutator and the dictionary know the
# few values that the kernel looks for.
EDGES := -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth
AFL_KERNEL_ONLY := AFL_LLVM_ALLOWLIST=fuzz/engines/afl.allowlist
WRAPS := -Wl,--wrap=LLVMFuzzerTestOneInput
export AFL_QUIET := 1

ifdef LIB_FUZZING_ENGINE
# As OSS-Fuzz builds: the caller's flags choose the sanitizer and the instrumentation.
LIBFUZZER := build/fuzz/custom
$(eval $(call fuzz_build,$(LIBFUZZER),$$(CC),,,,$(LIBFUZZER_MUTATOR),$$(CXX) $$(CXXFLAGS) $$(LIB_FUZZING_ENGINE)))
else
$(eval $(call fuzz_build,$(LIBFUZZER),$$(FUZZ_CC),$$(FUZZ_CHECKS),$$(EDGES),yes,\
	$(LIBFUZZER_MUTATOR) fuzz/engines/survive.c fuzz/engines/trial.c,\
	$$(FUZZ_CC) $$(CFLAGS) $$(FUZZ_CHECKS) -fsanitize=fuzzer $$(WRAPS)))
endif
$(eval $(call fuzz_build,$(AFL),$$(AFL_KERNEL_ONLY) afl-clang-fast,$$(FUZZ_CHECKS),,yes,fuzz/engines/limit_afl.c,\
	afl-clang-fast $$(CFLAGS) $$(FUZZ_CHECKS) -fsanitize=fuzzer $$(WRAPS)))
$(eval $(call fuzz_build,$(COVERAGE),$$(FUZZ_CC),,$$(PROFILE),,,\
	$$(FUZZ_CC) $$(PROFILE) -Qunused-arguments -fsanitize=fuzzer))

build/fuzz/afl-mutator.so: $(MUTATOR) fuzz/engines/time_share.c fuzz/engines/mutator_afl.c \
		fuzz/model/reference.c $(COMMON)
	@mkdir -p $(@D)
	@$(CC) $(PROGRAM_FLAGS) -O2 -shared -fPIC -o $@ $(filter %.c,$^)

include fuzz/campaign/rules.mk fuzz/mutants/rules.mk
