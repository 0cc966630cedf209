EXAMPLES := $(addprefix build/examples/,epoll libuv libcurl gateway exec)
ON_LIBEVENT := $(addprefix examples/common/,request.c transfer.c turns.c)
GATEWAY := $(wildcard examples/gateway/*.c) $(ON_LIBEVENT)

# Each example's sources and libraries. The tests and the benchmark build them from these too.
EXAMPLE_epoll := examples/epoll.c
EXAMPLE_libuv := examples/libuv.c -luv
EXAMPLE_libcurl := examples/libcurl.c $(ON_LIBEVENT) -lcurl -levent
EXAMPLE_gateway := $(GATEWAY) -lcurl -levent -ljansson
EXAMPLE_exec := examples/exec.c examples/common/request.c -lcurl -ljansson -pthread

EXAMPLE_INPUTS := $(wildcard examples/*.c examples/*/*.c) build/libunmux.a $(COMMON)
COMPILE_EXAMPLE = $(CC) $(PROGRAM_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@

$(EXAMPLES): build/examples/%: $(EXAMPLE_INPUTS)
	@mkdir -p $(@D)
	$(COMPILE_EXAMPLE) $(EXAMPLE_$*) build/libunmux.a

.PHONY: examples
examples: $(EXAMPLES)
