TARBALL := build/unmux-$(VERSION).tgz

$(TARBALL): $(wildcard hosts/node/*.*) $(KERNEL) $(COMMON)
	cd hosts/node && npm pack --silent --pack-destination ../../build

# Tests and benchmarks use the addon as a user would: installed from its tarball.
build/npm/addon/installed: $(TARBALL)
	$(call NPM_INSTALL,--offline --foreground-scripts '$(CURDIR)/$(TARBALL)')

.PHONY: node
node: $(TARBALL)
