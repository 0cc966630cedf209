FUZZ_SECONDS ?= 60
FUZZ_JOBS ?= 1
FUZZ_MAX_SIZE ?= 16M
FUZZ_MAX_FAILURES ?= 100
FUZZ_MINIMISE_SECONDS ?= 20

# Unless targets are named, those whose code is proved get a quarter of the time.
FUZZ_BRIEF := $(if $(filter file,$(origin FUZZ_TARGET)),decode roundtrip split)

# The files that target $1 is for.
fuzz_subject = $(or $(filter programs/%,$($1_SOURCES)),$(wildcard kernel/unmux_$1.c),kernel/unmux.c)
FUZZ_SUBJECTS := $(foreach t,$(FUZZ_TARGETS),$(addprefix $t=,$(call fuzz_subject,$t))) \
	$(addprefix adapter=,$(filter %.c %.cc %.cpp,$(FUZZ_DECODER)))

export FUZZ_SECONDS FUZZ_JOBS FUZZ_SANITIZER FUZZ_MAX_SIZE FUZZ_MAX_FAILURES FUZZ_MINIMISE_SECONDS
export FUZZ_DECODER FUZZ_BRIEF FUZZ_SUBJECTS

# With exec, a signal that make passes on reaches the script.
FUZZ_PYTHON ?= /usr/bin/python3
FUZZ_SCRIPT = exec $(FUZZ_PYTHON) -B -m fuzz.

.PHONY: fuzz fuzz-afl fuzz-targets fuzz-replay fuzz-prune fuzz-coverage fuzz-seeds
fuzz-targets: $(FUZZ_TARGET:%=$(LIBFUZZER)/%)
	@$(FUZZ_SCRIPT)campaign.export $(LIBFUZZER) '$(or $(OUT),$(LIBFUZZER))' $(FUZZ_TARGET)

# Whichever engine runs, the libFuzzer build sorts and minimises the failures, and the coverage build
# measures what was reached.
fuzz fuzz-afl fuzz-prune fuzz-seeds: $(FUZZ_TARGET:%=$(LIBFUZZER)/%) $(FUZZ_TARGET:%=$(COVERAGE)/%)

fuzz:
	@$(FUZZ_SCRIPT)campaign.campaign libfuzzer $(FUZZ_TARGET)

fuzz-afl: $(FUZZ_TARGET:%=$(AFL)/%) build/fuzz/afl-mutator.so
	@$(FUZZ_SCRIPT)campaign.campaign afl $(FUZZ_TARGET)

fuzz-replay: $(FUZZ_TARGET:%=$(LIBFUZZER)/%)
	$(if $(FUZZ_INPUT),,$(error name a file: make fuzz-replay FUZZ_TARGET=decode FUZZ_INPUT=FILE))
	@$(FUZZ_SCRIPT)campaign.replay '$(FUZZ_INPUT)' $(FUZZ_TARGET)

fuzz-prune:
	@$(FUZZ_SCRIPT)campaign.prune corpus $(FUZZ_TARGET)

fuzz-coverage: $(FUZZ_TARGETS:%=$(COVERAGE)/%)
	@$(FUZZ_SCRIPT)campaign.coverage $(FUZZ_TARGETS)

fuzz-seeds: build/unmux-gen
	@$(FUZZ_SCRIPT)campaign.prune seeds $(FUZZ_TARGET)
