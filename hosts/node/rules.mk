TARBALL := build/unmux-$(VERSION).tgz

$(TARBALL): $(wildcard hosts/node/*.*) LICENSE
	rm -rf build/package && mkdir -p build/package && cp $^ build/package
	cd build/package && npm pack --silent --pack-destination ..

# Tests and benchmarks use the package as a user would: installed from its tarball.
build/npm/unmux/installed: $(TARBALL)
	$(call NPM_INSTALL,--offline '$(CURDIR)/$(TARBALL)')

.PHONY: node node-wasm
node: $(TARBALL)

# modules.js is committed, so that installing from git needs no compiler. test-node checks it.
node-wasm:
	sh hosts/node/wasm/build.sh make
