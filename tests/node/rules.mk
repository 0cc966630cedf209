.PHONY: test-node
test-node: all build/npm/unmux/installed build/npm/peers/installed build/npm/dockerode/installed
	node --test $(filter-out %/common.js,$(wildcard tests/node/*.js))
