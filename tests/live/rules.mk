build/npm/dockerode/installed:
	$(call NPM_INSTALL,--ignore-scripts dockerode@5.0.1)

.PHONY: test-live
test-live: all build/unmux-follow build/npm/unmux/installed build/npm/dockerode/installed
	sh tests/live/mock.sh
	sh tests/live/dockerd.sh sh tests/live/daemon.sh
