PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
HEADERS := $(wildcard kernel/*.h)
INSTALLED := bin/unmux lib/libunmux.a lib/pkgconfig/unmux.pc share/man/man1/unmux.1 \
	bin/unmux-follow share/man/man1/unmux-follow.1 $(HEADERS:kernel/%=include/%)

# The follower needs libraries, so it is installed only if it has been built, or is asked for.
FOLLOWER := $(if $(wildcard build/unmux-follow)$(filter follow,$(MAKECMDGOALS)),build/unmux-follow)

# What a source tree is made of. It needs no git, so a tarball can make another.
SOURCES := Makefile LICENSE README.md REPORT.md package.json kernel cli model fuzz conform bench corpus \
	tests hosts docs .make .ci .clang-format .clang-tidy .gitattributes .gitignore
DIST := unmux-$(VERSION)

.PHONY: install uninstall dist
install: build/libunmux.a build/unmux $(FOLLOWER)
	install -d '$(ROOT)/bin' '$(ROOT)/include' '$(ROOT)/lib/pkgconfig' '$(ROOT)/share/man/man1'
	install -m 755 build/unmux $(FOLLOWER) '$(ROOT)/bin'
	install -m 644 $(HEADERS) '$(ROOT)/include'
	install -m 644 build/libunmux.a '$(ROOT)/lib'
	install -m 644 hosts/filter/unmux.1 $(if $(FOLLOWER),hosts/follow/unmux-follow.1) \
		'$(ROOT)/share/man/man1'
	printf '%s\n' 'prefix=$(PREFIX)' '' 'Name: unmux' \
		"Description: Decoder for Docker's multiplexed stream" 'Version: $(VERSION)' \
		'Cflags: -I"$${prefix}/include"' 'Libs: -L"$${prefix}/lib" -lunmux' \
		>'$(ROOT)/lib/pkgconfig/unmux.pc'
	chmod 644 '$(ROOT)/lib/pkgconfig/unmux.pc'

uninstall:
	rm -f $(INSTALLED:%='$(ROOT)/%')

dist:
	rm -rf build/$(DIST) && mkdir -p build/$(DIST)
	cp -R $(SOURCES) build/$(DIST)
	tar -C build --owner=0 --group=0 -czf build/$(DIST).tar.gz $(DIST)
	rm -rf build/$(DIST)
