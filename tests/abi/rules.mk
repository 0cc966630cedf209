.PHONY: test-abi abi-check abi-baseline
test-abi: abi-check
	$(call RUN_SCRIPTS,tests/abi/refusals.sh tests/abi/sizes.sh)

abi-check:
	@sh tests/abi/record.sh check $(basename $(VERSION))

abi-baseline:
	@sh tests/abi/record.sh write $(basename $(VERSION))
