follow_SOURCES := $(patsubst %,programs/follow/%.c,machine history bookmark reader position record assembler \
	stamp_check) $(wildcard fuzz/targets/follow/*.c)
