KERNEL := $(wildcard kernel/*.c)

build/obj/%.o: kernel/%.c $(COMMON)
	$(CC) -std=c99 -Wall -Wextra -fPIC $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

build/libunmux.a: $(KERNEL:kernel/%.c=build/obj/%.o)
	rm -f $@
	$(AR) rcs $@ $^
