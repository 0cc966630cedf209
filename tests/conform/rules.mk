build/tests/planted: tests/conform/planted.c $(COMMON)
	$(COMPILE)

.PHONY: test-conform
test-conform: all build/unmux-conform build/tests/planted
	$(call RUN_SCRIPTS,tests/conform/conform.sh)
