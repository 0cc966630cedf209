FUZZ_SECONDS ?= 60
FUZZ_JOBS ?= 1
FUZZ_MAX_SIZE ?= 16M
FUZZ_MINIMISE_SECONDS ?= 20
ifdef FUZZ_DECODER
FUZZ_SOURCES := $(filter %.c %.cc %.cpp,$(FUZZ_DECODER))
else
FUZZ_SOURCES := $(KERNEL) kernel/unmux.h $(FUZZED_PROGRAMS)
endif
export FUZZ_SECONDS FUZZ_JOBS FUZZ_SANITIZER FUZZ_MAX_SIZE FUZZ_MINIMISE_SECONDS
export FUZZ_DECODER FUZZ_SOURCES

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
