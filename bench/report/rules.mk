# Fuzzing takes too long for `make report`, so its last results are kept with the sources.
KEPT := fuzz-libfuzzer fuzz-afl fuzz-mutants fuzz-coverage proof
DESCRIBE = CC='$(CC)' CFLAGS='$(CFLAGS)' sh bench/report/machine.sh

.PHONY: report report-fuzz report-only
report: $(BENCHMARKS)
	@$(DESCRIBE) bench >build/results/machine.csv
	@sh bench/report/render.sh

report-fuzz:
	@for goal in fuzz fuzz-afl fuzz-mutants fuzz-coverage prove; do \
		$(MAKE) --no-print-directory $$goal FUZZ_SECONDS=300 FUZZ_JOBS=2 || exit; done
	cp $(KEPT:%=build/results/%.csv) bench/report/kept
	@$(DESCRIBE) fuzz >bench/report/kept/fuzz-machine.csv

report-only:
	@sh bench/report/render.sh
