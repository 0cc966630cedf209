FILTER := $(wildcard examples/filter/*.c)

build/unmux: $(FILTER) build/libunmux.a $(COMMON)
	$(COMPILE)

build/unmux-follow: $(wildcard examples/follow/*.c) build/libunmux.a $(COMMON)
	$(COMPILE) -luv -lcurl -ljansson

TARBALL := build/unmux-$(VERSION).tgz

$(TARBALL): $(wildcard examples/node/*.*) $(KERNEL) $(COMMON)
	cd examples/node && npm pack --silent --pack-destination ../../build

# Tests and benchmarks use the addon as a user would: installed from its tarball.
build/npm/addon/installed: $(TARBALL)
	$(call NPM_INSTALL,--offline --foreground-scripts '$(CURDIR)/$(TARBALL)')

.PHONY: follow node
follow: build/unmux-follow
node: $(TARBALL)
