# Always built alike, since the layout is read from its debugging information.
build/abi/libunmux.so: $(KERNEL) kernel/packaging/exports.map $(COMMON)
	@mkdir -p $(@D)
	@$(CC) -std=c99 -g $(SHARED_FLAGS) -o $@ $(KERNEL)

.PHONY: test-abi abi-check abi-baseline
test-abi: abi-check
	$(call RUN_SCRIPTS,tests/abi/abi.sh)

abi-check: build/abi/libunmux.so
	@abidiff --no-default-suppression --no-architecture tests/abi/libunmux.abi $< || { \
		echo 'The ABI is not the one in tests/abi/libunmux.abi. Unless names were only added,' \
			'it needs a new minor version in kernel/unmux.h. Then run `make abi-baseline`.' >&2; \
		exit 1; }

abi-baseline: build/abi/libunmux.so
	abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed \
		--no-parameter-names --exported-interfaces-only --type-id-style hash \
		--out-file tests/abi/libunmux.abi $<
