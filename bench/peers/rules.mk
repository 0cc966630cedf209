# Where Debian puts the peers. Its Go packages are found by path, not as modules.
export PYTHON ?= /usr/bin/python3
GO := GO111MODULE=off GOPATH='$(GOPATH):/usr/share/gocode' GOCACHE='$(CURDIR)/build/go-cache' go

build/stdcopy: bench/peers/stdcopy.go
	$(GO) build -o $@ $<

build/npm/peers/installed:
	$(call NPM_INSTALL,--ignore-scripts docker-modem-1@npm:docker-modem@1.0.9 \
		docker-modem-5@npm:docker-modem@5.0.7 docker-stream-cleanser@1.0.1)

bench-peers: all build/unmux-conform build/stdcopy build/npm/peers/installed
	@$(PYTHON) -B bench/peers/speed.py
	@$(PYTHON) -B bench/peers/behaviour.py
