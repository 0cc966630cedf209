#!/bin/sh
# Users keep corpora and findings, so an input must go on meaning what it did when it was stored.
#
# corpus/released.tar.gz has a folder for each target, with the seeds and findings of every release
# and some inputs with a scale. TARGET.txt is what the harness said that they stand for, before
# format 3 was added. It leaves out what depends on the kernel's answers.
. tests/common.sh
programs=$top/build/fuzz/libfuzzer-address

setUp() {
    tar -xzf "$top/corpus/released.tar.gz" -C "$tmp"
    cd "$tmp" || exit
}

# Keeps each input's name, its settings, its stream and its first read.
meanings() {
    awk '/^Running: / { print; started = 0; next }
        started { next }
        /^(Decoder|Stream|Scale|Lines|Split|Text|Frame|Read at|The body|[0-9]+ bytes)/ { print }
        /^  (frame|payload|the rest)/ { print }
        /^(Read at|Pump|The pump|The same)/ { started = 1 }'
}

test_released_inputs_pass() {
    for folder in */; do
        run 0 "$programs/${folder%/}" "$folder"*
    done
}

# libFuzzer would run some inputs twice to look for leaks, and so explain them twice.
test_released_inputs_mean_what_they_did() {
    for expected in *.txt; do
        target=${expected%.txt}
        FUZZ_EXPLAIN=1 "$programs/$target" -detect_leaks=0 "$target"/* 2>&1 | meanings >now
        assertEquals "$target" "" "$(diff -a "$expected" now | head -n 20)"
    done
}

export LC_ALL=C
# shellcheck source=/dev/null
. shunit2
