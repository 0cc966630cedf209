#!/bin/sh
# Usage: coverage.sh TARGET...
# Reports how much of the kernel the committed seeds reach. Fails unless it is every line and branch.
set -eu
dir=build/fuzz/coverage
results=build/results/fuzz-coverage.csv
rm -f "$dir"/*.profraw
objects=
for target; do
    LLVM_PROFILE_FILE=$dir/$target.profraw "$dir/$target" -runs=0 "corpus/seeds/$target" 2>"$dir/log" ||
        { cat "$dir/log" >&2 && exit 1; }
    objects="$objects -object $dir/$target"
done
llvm-profdata merge -o "$dir/all.profdata" "$dir"/*.profraw
# shellcheck disable=SC2086 # a list of arguments
set -- -instr-profile "$dir/all.profdata" "$dir/$1" $objects kernel/*.c
llvm-cov show -format=html -show-branches=count -output-dir="$dir/html" "$@"
# Which way the processor test branches is not the input's to choose.
llvm-cov report -show-functions "$@" | awk '
    BEGIN { print "file,lines,lines_missed,branches,branches_missed" }
    $1 == "File" { file = $2; sub(/.*\//, "", file); sub(/.:$/, "", file); all = missed = 0 }
    $1 == "unmux_fastest_path" { all = $8; missed = $9 }
    $1 == "TOTAL" { print file "," $5 "," $6 "," $8 - all "," $9 - missed }' >"$results"
echo "Line by line: $dir/html/index.html"
awk -F, '{ printf "%-15s %6s %13s %9s %16s\n", $1, $2, $3, $4, $5; missed += $3 + $5 }
    END { exit NR < 2 || missed > 0 }' "$results" && exit
echo "The seeds miss part of the kernel. Only an AVX2 path that this CPU lacks is expected." >&2
exit 1
