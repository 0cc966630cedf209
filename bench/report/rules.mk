REPORT_GOALS ?= $(BENCHMARKS)
MEASURE_AND_REPORT := CC='$(CC)' CFLAGS='$(CFLAGS)' /usr/bin/python3 -B -m bench.report.measure

.PHONY: report report-fuzz report-only
report:
	@$(MEASURE_AND_REPORT) $(REPORT_GOALS)

# Fuzzing takes too long for `make report`, so it has a goal of its own.
report-fuzz:
	@FUZZ_SECONDS=300 FUZZ_JOBS=2 $(MEASURE_AND_REPORT) fuzz-coverage prove fuzz fuzz-afl fuzz-mutants

report-only:
	@$(MEASURE_AND_REPORT)
