# Installing, the amalgamation and the tarball.

# Each folder is absolute, or relative to the prefix.
PREFIX ?= /usr/local
BINDIR ?= bin
LIBDIR ?= lib
INCLUDEDIR ?= include
MANDIR ?= share/man

# The path $2, under $1 unless it is absolute. Unlike abspath, it allows spaces.
UNDER = $(if $(filter /%,$(firstword $2)),$2,$1/$2)
FULL_PREFIX = $(call UNDER,$(CURDIR),$(or $(PREFIX),/))
FULL_LIBDIR = $(call UNDER,$(FULL_PREFIX),$(LIBDIR))
FULL_INCLUDEDIR = $(call UNDER,$(FULL_PREFIX),$(INCLUDEDIR))

TO_BIN = '$(DESTDIR)$(call UNDER,$(FULL_PREFIX),$(BINDIR))'
TO_MAN = '$(DESTDIR)$(call UNDER,$(FULL_PREFIX),$(MANDIR))/man1'
TO_LIB = '$(DESTDIR)$(FULL_LIBDIR)'
TO_INCLUDE = '$(DESTDIR)$(FULL_INCLUDEDIR)'

HEADERS := $(wildcard kernel/*.h)
DESCRIPTIONS := pkgconfig/unmux.pc cmake/unmux/unmux-config.cmake cmake/unmux/unmux-config-version.cmake

# So that programs find the shared library: pkg-config gives them its folder, unless the loader
# always looks there, and the loader's cache is remade for /usr/local, where they may link with no flags.
SYSTEM_LIBDIRS = $(foreach lib,lib lib32 lib64 lib/$(shell $(CC) -print-multiarch 2>/dev/null),/$(lib) /usr/$(lib))
RPATH = $(if $(filter $(SYSTEM_LIBDIRS),$(abspath $(FULL_LIBDIR))),,-Wl,-rpath,"$${libdir}")
LDCONFIG = $(if $(DESTDIR),,$(if $(filter /usr/local/%,$(abspath $(FULL_LIBDIR))),ldconfig))

FILL = -e 's|@$1@|$(subst |,\|,$(subst &,\&,$2))|'
FILL_IN = sed $(call FILL,VERSION,$(VERSION)) \
	$(call FILL,PREFIX,$(FULL_PREFIX)) \
	$(call FILL,LIBDIR,$(call UNDER,$${prefix},$(LIBDIR))) \
	$(call FILL,INCLUDEDIR,$(call UNDER,$${prefix},$(INCLUDEDIR))) \
	$(call FILL,FULL_LIBDIR,$(FULL_LIBDIR)) \
	$(call FILL,FULL_INCLUDEDIR,$(FULL_INCLUDEDIR)) \
	$(call FILL,TYPE,$(if $(SHARED),SHARED,STATIC)) \
	$(call FILL,LIBRARY,$(if $(SHARED),$(SHARED_LIBRARY),libunmux.a)) \
	$(call FILL,RPATH,$(if $(SHARED),$(RPATH)))

# The follower needs libraries, so it is installed only if it has been built, or is asked for.
FOLLOWER := $(if $(wildcard build/unmux-follow)$(filter follow,$(MAKECMDGOALS)),build/unmux-follow)

.PHONY: install uninstall amalgamation dist
install: build/libunmux.a $(if $(SHARED),build/$(SHARED_LIBRARY)) build/unmux $(FOLLOWER)
	install -d $(TO_BIN) $(TO_MAN) $(TO_INCLUDE) $(TO_LIB)/pkgconfig $(TO_LIB)/cmake/unmux
	install -m 755 build/unmux $(FOLLOWER) $(TO_BIN)
	install -m 644 programs/filter/unmux.1 $(if $(FOLLOWER),programs/follow/unmux-follow.1) $(TO_MAN)
	install -m 644 $(HEADERS) $(TO_INCLUDE)
	install -m 644 build/libunmux.a $(TO_LIB)
	for file in $(DESCRIPTIONS); do \
		$(FILL_IN) kernel/packaging/$${file##*/}.in >$(TO_LIB)/$$file && \
		chmod 644 $(TO_LIB)/$$file || exit; \
	done
ifneq ($(SHARED),)
	install -m 755 build/$(SHARED_LIBRARY) $(TO_LIB)
	ln -sf $(SHARED_LIBRARY) $(TO_LIB)/$(SONAME)
	ln -sf $(SONAME) $(TO_LIB)/libunmux.so
	-$(LDCONFIG)
endif

uninstall:
	rm -f $(addprefix $(TO_BIN)/,unmux unmux-follow)
	rm -f $(addprefix $(TO_MAN)/,unmux.1 unmux-follow.1)
	rm -f $(addprefix $(TO_INCLUDE)/,$(notdir $(HEADERS)))
	rm -f $(addprefix $(TO_LIB)/,libunmux.a libunmux.so $(SONAME) $(SHARED_LIBRARY) $(DESCRIPTIONS))

amalgamation:
	sh kernel/packaging/amalgamate.sh $(VERSION) build/amalgamation

# What a source tree is made of. It needs no git, so a tarball can make another.
SOURCES := Makefile meson.build package.json LICENSE $(wildcard *.md) \
	kernel programs examples corpus fuzz bench tests docs \
	.ci .clusterfuzzlite .make .clang-format .clang-tidy .gitattributes .gitignore
DIST := unmux-$(VERSION)

dist: amalgamation
	rm -rf build/$(DIST) && mkdir -p build/$(DIST)
	cp -R $(SOURCES) build/amalgamation build/$(DIST)
	tar -C build --owner=0 --group=0 --exclude=__pycache__ -czf build/$(DIST).tar.gz $(DIST)
	rm -rf build/$(DIST)
