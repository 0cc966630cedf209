follow_SOURCES := $(patsubst %,programs/follow/%.c,machine history tail_search reader position record assembler) \
	$(wildcard fuzz/targets/follow/*.c)
