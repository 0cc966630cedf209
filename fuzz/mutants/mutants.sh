#!/bin/sh
# Plants each bug of mutants.txt in a scratch copy of the tree, and times each engine finding it.
# The campaigns start with no seeds, which would find most of the bugs before any fuzzing.
set -eu
scratch=build/fuzz/mutants
results=build/results/fuzz-mutants.csv
limit=60
status=0

rm -rf "$scratch"
mkdir -p "$scratch"
tar -c --exclude=./build --exclude=./.git --exclude=./corpus/seeds --exclude=./corpus/findings . |
    tar -x -C "$scratch"

plant() {
    OLD=$2 NEW=$3 awk '{ at = index($0, ENVIRON["OLD"]) }
        at { $0 = substr($0, 1, at - 1) ENVIRON["NEW"] substr($0, at + length(ENVIRON["OLD"])); n++ }
        { print } END { exit n != 1 }' "kernel/$1" >"$scratch/kernel/$1"
}

# Usage: hunt GOAL ENGINE TARGET   Prints the seconds to the finding, or "survived".
hunt() {
    table=$scratch/build/results/fuzz-$2.csv
    rm -rf "$scratch/build/campaign" "$table"
    FUZZ_MINIMISE=no "$MAKE" -C "$scratch" "$1" FUZZ_TARGET="$3" FUZZ_SECONDS=$limit FUZZ_JOBS=1 \
        </dev/null >"$scratch/log" 2>&1 || true
    { [ -e "$table" ] && ! grep -q 'did not run' "$scratch/log"; } || { cat "$scratch/log" >&2 && exit 1; }
    awk -F, 'NR == 2 { print ($8 > 0 ? $4 : "survived") }' "$table"
}

row='%-32s %-10s %12s %12s\n'
# shellcheck disable=SC2059 # the format is the one above
printf "$row" bug target 'libFuzzer s' 'AFL++ s'
echo bug,target,libfuzzer_s,afl_s >"$scratch/results.csv"
grep -v '^#' fuzz/mutants/mutants.txt >"$scratch/list"
while read -r _ && read -r name target file && IFS= read -r old && IFS= read -r new; do
    if plant "$file" "$old" "$new"; then
        libfuzzer=$(hunt fuzz libfuzzer "$target")
        afl=$(hunt fuzz-afl afl "$target")
    else
        libfuzzer=stale afl=stale
    fi
    cp "kernel/$file" "$scratch/kernel"
    case $libfuzzer$afl in *s*) status=1 ;; esac
    # shellcheck disable=SC2059
    printf "$row" "$name" "$target" "$libfuzzer" "$afl"
    echo "$name,$target,$libfuzzer,$afl" >>"$scratch/results.csv"
done <"$scratch/list"
cp "$scratch/results.csv" "$results"
[ $status = 0 ] || echo "A bug survived $limit s, or is stale: its text is not in the file once." >&2
exit $status
