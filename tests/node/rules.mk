.PHONY: test-node
test-node: all build/npm/addon/installed
	node --test tests/node/addon.js
