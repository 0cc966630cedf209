TARBALL := build/unmux-$(VERSION).tgz
MANIFEST := awk '{ print } /^  "name":/ { print "  \"version\": \"$(VERSION)\"," }' \
	programs/node/package.json

$(TARBALL): $(wildcard programs/node/*.*) LICENSE
	rm -rf build/package && mkdir -p build/package && cp $^ build/package
	$(MANIFEST) >build/package/package.json
	cd build/package && npm pack --silent --pack-destination ..

# Tests and benchmarks use the package as a user would: installed from its tarball.
build/npm/unmux/installed: $(TARBALL)
	$(call NPM_INSTALL,--offline '$(CURDIR)/$(TARBALL)')

.PHONY: node node-wasm
node: $(TARBALL)

# modules.js and the root's manifest are committed, so that installing from git needs no compiler and
# no make. test-node checks both.
node-wasm:
	sh programs/node/wasm/build.sh make
	$(MANIFEST) | sed -E 's,"([^" ]*\.(js|ts|md)"),"programs/node/\1,g' >package.json
