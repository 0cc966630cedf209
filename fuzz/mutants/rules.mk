.PHONY: fuzz-mutants
fuzz-mutants: build/flags
	@MAKE='$(MAKE)' sh fuzz/mutants/mutants.sh
