.PHONY: test-report
test-bench: test-report
test-report:
	@/usr/bin/python3 -B -m unittest discover -s tests/report
