#!/bin/sh
# Usage: coverage.sh TARGET...
# Reports how much of the kernel the committed seeds reach. Fails unless it is every line and branch.
set -eu
dir=build/fuzz/coverage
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
llvm-cov report "$@" | awk 'BEGIN { print "file,lines,lines_missed,branches,branches_missed" }
    $1 ~ /\.c$/ { print $1 "," $8 "," $9 "," $11 "," $12 }' >build/results/fuzz-coverage.csv
echo "Line by line: $dir/html/index.html"
awk -F, '{ printf "%-15s %6s %13s %9s %16s\n", $1, $2, $3, $4, $5; missed += $3 + $5 }
    END { exit NR < 2 || missed > 0 }' build/results/fuzz-coverage.csv ||
    { echo "The seeds miss part of the kernel (on a CPU without AVX2, that path is expected)." >&2 && exit 1; }
