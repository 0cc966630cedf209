.PHONY: test-report
test-bench: test-report
test-report: build/latency
	$(call RUN_SCRIPTS,tests/report/report.sh)
