.PHONY: report report-fuzz report-only
report: $(BENCHMARKS)
	@CC='$(CC)' CFLAGS='$(CFLAGS)' sh bench/report/machine.sh bench >build/results/machine.csv
	@sh bench/report/render.sh

# Fuzzing takes too long for `make report`, so it has a goal of its own.
report-fuzz:
	@for goal in fuzz fuzz-afl fuzz-mutants fuzz-coverage prove; do \
		$(MAKE) --no-print-directory $$goal FUZZ_SECONDS=300 FUZZ_JOBS=2 || exit; done
	@sh bench/report/keep-fuzz.sh build/results/fuzz-libfuzzer.csv build/results/fuzz-afl.csv

report-only:
	@sh bench/report/render.sh
