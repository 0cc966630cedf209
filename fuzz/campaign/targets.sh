# shellcheck shell=sh
# What the scripts know about each target.

# A user's decoder starts from the seeds of ours.
seeds() {
    if [ "$1" = adapter ]; then echo corpus/seeds/decode; else echo "corpus/seeds/$1"; fi
}

# Prints the file of the kernel that a target is for.
subject() {
    if [ -e "kernel/unmux_$1.c" ]; then echo "unmux_$1.c"; else echo unmux.c; fi
}

# Prints the most bytes that an input may stand for. Only a stream gains by being long.
max_size() {
    if [ "$1" = adapter ] || grep -q fuzz_parse_stream "fuzz/targets/$1.c"; then
        echo "$max_stream"
    else
        echo $((max_stream < 2048 ? max_stream : 2048))
    fi
}

max_stream=$(numfmt --from=iec "$FUZZ_MAX_SIZE" 2>/dev/null) || max_stream=0
if ! { [ "$max_stream" -ge 64 ] && [ "$max_stream" -le $((64 << 20)) ]; } 2>/dev/null; then
    echo "FUZZ_MAX_SIZE=$FUZZ_MAX_SIZE is not a size from 64 to 64M" >&2
    exit 2
fi
