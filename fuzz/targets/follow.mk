follow_SOURCES := $(patsubst %,programs/follow/%.c,machine history bookmark reader position record assembler) \
	$(wildcard fuzz/targets/follow/*.c)
