.PHONY: prove
prove: build/flags
	@sh tests/proof/prove.sh
