REPORT_GOALS ?= $(BENCHMARKS)
REPORT_MODULE := CC='$(CC)' CFLAGS='$(CFLAGS)' /usr/bin/python3 -B -m bench.report

.PHONY: report report-fuzz report-only
report:
	@$(REPORT_MODULE).measure $(REPORT_GOALS)

# Fuzzing takes too long for `make report`, so it has a goal of its own.
report-fuzz:
	@FUZZ_SECONDS=300 FUZZ_JOBS=2 $(REPORT_MODULE).measure fuzz-coverage prove fuzz fuzz-afl fuzz-mutants

report-only:
	@$(REPORT_MODULE).render
