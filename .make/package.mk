PREFIX ?= /usr/local
ABSOLUTE_PREFIX = $(if $(filter-out /%,$(firstword $(PREFIX))),$(CURDIR)/)$(PREFIX)
ROOT = $(DESTDIR)$(PREFIX)
HEADERS := $(wildcard kernel/*.h)
DESCRIPTIONS := lib/pkgconfig/unmux.pc lib/cmake/unmux/unmux-config.cmake \
	lib/cmake/unmux/unmux-config-version.cmake
INSTALLED := bin/unmux bin/unmux-follow share/man/man1/unmux.1 share/man/man1/unmux-follow.1 \
	lib/libunmux.a lib/libunmux.so lib/$(SONAME) lib/$(SHARED_LIBRARY) $(DESCRIPTIONS) \
	$(HEADERS:kernel/%=include/%)

# So that programs find the shared library: pkg-config gives them its folder, and the loader's cache
# is remade for the default prefix, where they may link with no flags.
RPATH = $(if $(filter /usr /usr/,$(PREFIX)),,-Wl,-rpath,"$${libdir}")
LDCONFIG = $(if $(DESTDIR),,$(if $(filter /usr/local /usr/local/,$(PREFIX)),ldconfig))

FILL = -e 's|@$1@|$(subst |,\|,$(subst &,\&,$2))|'
FILL_IN = sed $(call FILL,PREFIX,$(ABSOLUTE_PREFIX)) $(call FILL,VERSION,$(VERSION)) \
	$(call FILL,LIBDIR,$${prefix}/lib) $(call FILL,INCLUDEDIR,$${prefix}/include) \
	$(call FILL,TYPE,$(if $(SHARED),SHARED,STATIC)) $(call FILL,RPATH,$(if $(SHARED),$(RPATH))) \
	$(call FILL,LIBRARY,$(if $(SHARED),$(SHARED_LIBRARY),libunmux.a))

# The follower needs libraries, so it is installed only if it has been built, or is asked for.
FOLLOWER := $(if $(wildcard build/unmux-follow)$(filter follow,$(MAKECMDGOALS)),build/unmux-follow)

# What a source tree is made of. It needs no git, so a tarball can make another.
SOURCES := Makefile LICENSE README.md REPORT.md package.json kernel fuzz bench corpus \
	tests programs docs SECURITY.md .clusterfuzzlite .make .ci .clang-format .clang-tidy .gitattributes .gitignore
DIST := unmux-$(VERSION)

.PHONY: install uninstall dist
install: build/libunmux.a $(if $(SHARED),build/$(SHARED_LIBRARY)) build/unmux $(FOLLOWER)
	install -d $(foreach folder,$(sort $(dir $(INSTALLED))),'$(ROOT)/$(folder)')
	install -m 755 build/unmux $(FOLLOWER) '$(ROOT)/bin'
	install -m 644 $(HEADERS) '$(ROOT)/include'
	install -m 644 build/libunmux.a '$(ROOT)/lib'
	install -m 644 programs/filter/unmux.1 $(if $(FOLLOWER),programs/follow/unmux-follow.1) \
		'$(ROOT)/share/man/man1'
	for file in $(DESCRIPTIONS); do \
		$(FILL_IN) kernel/packaging/$${file##*/}.in >'$(ROOT)/'$$file && \
		chmod 644 '$(ROOT)/'$$file || exit; \
	done
ifneq ($(SHARED),)
	install -m 755 build/$(SHARED_LIBRARY) '$(ROOT)/lib'
	ln -sf $(SHARED_LIBRARY) '$(ROOT)/lib/$(SONAME)'
	ln -sf $(SONAME) '$(ROOT)/lib/libunmux.so'
	-$(LDCONFIG)
endif

uninstall:
	rm -f $(foreach file,$(INSTALLED),'$(ROOT)/$(file)')

dist:
	rm -rf build/$(DIST) && mkdir -p build/$(DIST)
	cp -R $(SOURCES) build/$(DIST)
	tar -C build --owner=0 --group=0 -czf build/$(DIST).tar.gz $(DIST)
	rm -rf build/$(DIST)
