#!/bin/sh
# Usage: seeds.sh TARGET...
# Remakes corpus/seeds. Real captures and generated streams come first; then come the present seeds
# and any campaign's finds, each kept only if it adds coverage. Seeds that kill mutants all stay.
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

# Usage: merge FEATURES TO FROM...   Copies the inputs that add to the features in a folder.
merge() {
    mkdir -p "$2"
    "$program" -set_cover_merge=1 "$@" 2>"$dir/log" || { cat "$dir/log" >&2 && exit 1; }
}

# Counts the kernel's branches that some folders of inputs miss.
missed() {
    LLVM_PROFILE_FILE=$dir/run.profraw "$program" -runs=0 "$@" 2>"$dir/log"
    llvm-profdata merge -o "$dir/run.profdata" "$dir/run.profraw"
    llvm-cov report -instr-profile "$dir/run.profdata" "$program" kernel/*.[ch] | awk 'END { print $12 }'
}

for target; do
    program=build/fuzz/branches/$target kept=$dir/$target spare=$dir/$target.spare
    set -- "corpus/seeds/$target" "$dir/$target.finds"
    mkdir -p "$@" "$kept" "build/campaign/$target/corpus"
    # Seeds are replayed on every mutant, so those with a scale are left out.
    grep -rL '^unmux-v2' "build/campaign/$target/corpus" | xargs -r cp -t "$2"
    find "$1" -name 'kills-*' -exec cp {} "$kept" \;
    merge -use_counters=0 "$kept" "$dir/inputs"
    merge -use_counters=0 "$kept" "$@"

    # A ?: with no jump in it is not an edge to libFuzzer, so llvm-cov picks the seeds for those.
    merge -use_value_profile=1 "$spare" "$@"
    best=$(missed "$kept" "$spare") now=$(missed "$kept")
    for file in "$spare"/*; do
        [ "$now" -gt "$best" ] || break
        [ ! -e "$kept/${file##*/}" ] || continue
        cp "$file" "$kept"
        before=$now now=$(missed "$kept")
        [ "$now" -lt "$before" ] || rm "$kept/${file##*/}"
    done
    rm -r "$1"
    mv "$kept" "$1"
    echo "$target: $(find "$1" -type f | wc -l) seeds"
done
