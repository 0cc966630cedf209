.PHONY: test-node
test-node: all build/npm/addon/installed build/npm/peers/installed
	node --test $(filter-out %/common.js,$(wildcard tests/node/*.js))
