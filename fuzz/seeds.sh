#!/bin/sh
# Usage: seeds.sh TARGET...
# Remakes corpus/seeds. Real captures and generated streams come first; then come the present seeds
# and any campaign's finds, each kept only if it adds coverage.
set -eu
dir=build/fuzz/seeds
export LLVM_PROFILE_FILE=$dir/unused.profraw
rm -rf "$dir"
mkdir -p "$dir/streams"

for file in corpus/captures/*.bin; do
    [ "$(wc -c <"$file")" -gt 600 ] || cp "$file" "$dir/streams"
done
for workload in tiny logs bulk empty huge long-lines tty; do
    build/unmux-gen $workload --size 1K >"$dir/streams/$workload"
done
for seed in 0 1 2 3 4; do
    build/unmux-gen damaged --size 256 --seed $seed >"$dir/streams/damaged-$seed"
done

# Each stream gets heads for auto mode, with no prefixes, timestamps, and timestamps and details.
mkdir "$dir/inputs"
for stream in "$dir"/streams/*; do
    for prefixes in 0 1 3; do
        { printf '\2\0\0%b' "\\0$prefixes" && head -c 28 /dev/zero && cat "$stream"; } \
            >"$dir/inputs/${stream##*/}.$prefixes"
    done
done

for target; do
    mkdir -p "$dir/$target" "build/campaign/$target/corpus"
    for pool in "$dir/inputs" "corpus/seeds/$target build/campaign/$target/corpus"; do
        # shellcheck disable=SC2086 # a list of folders
        build/fuzz/branches/"$target" -set_cover_merge=1 -use_counters=0 "$dir/$target" $pool \
            2>"$dir/log" || { cat "$dir/log" >&2 && exit 1; }
    done
    rm -rf "corpus/seeds/$target"
    mv "$dir/$target" corpus/seeds
    echo "$target: $(find "corpus/seeds/$target" -type f | wc -l) seeds"
done
