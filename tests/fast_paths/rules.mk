build/tests/fast_paths: tests/fast_paths/taken.c $(KERNEL) $(COMMON)
	@$(CC) $(PROGRAM_FLAGS) $(CPPFLAGS) -finstrument-functions $(LDFLAGS) -o $@ $< -lcmocka

.PHONY: test-fast-paths
test: test-fast-paths
test-fast-paths: build/tests/fast_paths
	@$<
