KERNEL := $(wildcard kernel/*.c)

build/obj/%.o: kernel/%.c $(COMMON)
	$(CC) -std=c99 -Wall -Wextra -fPIC $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

build/libunmux.a: $(KERNEL:kernel/%.c=build/obj/%.o)
	rm -f $@
	$(AR) rcs $@ $^

# Callers allocate the structs, which may change in a minor release, so the soname has its number.
SONAME := libunmux.so.$(basename $(VERSION))
SHARED_LIBRARY := libunmux.so.$(VERSION)

# These follow the user's flags, to override any that suit only programs and archives.
SHARED_FLAGS := -fPIC -fvisibility=default -shared -Wl,-soname,$(SONAME) -Wl,-Bsymbolic-functions \
	-Wl,--version-script=kernel/packaging/exports.map

# They need an ELF linker. `make SHARED=` builds, and installs, only the archive.
SHARED := $(if $(filter __ELF__,$(shell $(CC) -dM -E - </dev/null 2>/dev/null)),yes)
all: $(if $(SHARED),build/$(SHARED_LIBRARY))

# Nothing is named build/libunmux.so, so `-Lbuild -lunmux` takes the archive.
build/$(SHARED_LIBRARY): $(KERNEL) kernel/packaging/exports.map $(COMMON)
	$(filter-out -static --static -static-pie,$(CC) -std=c99 $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)) \
		$(SHARED_FLAGS) -o $@ $(KERNEL)
