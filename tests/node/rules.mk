NODE_PACKAGES := build/npm/unmux/installed build/npm/peers/installed build/npm/dockerode/installed

.PHONY: test-node test-node-docker
test-node: all $(NODE_PACKAGES)
	node --test $(filter-out %/common.js %/real-daemon.js,$(wildcard tests/node/*.js))

test-node-docker: $(NODE_PACKAGES)
	sh bench/daemons/dockerd.sh node --test tests/node/real-daemon.js
