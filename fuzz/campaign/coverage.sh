#!/bin/sh
# Usage: coverage.sh TARGET...
# Reports how much of the kernel the committed seeds reach. Fails unless it is every line and branch.
set -eu
. fuzz/campaign/profile.sh
dir=build/fuzz/coverage
results=build/results/fuzz-coverage.csv
rm -rf "$dir/seeds"
for target; do
    profile "$dir/seeds" "$target" "corpus/seeds/$target"
done
llvm_cov "$dir/seeds" show -format=html -show-branches=count -output-dir="$dir/html"
coverage_by_file "$dir/seeds" >"$results"
echo "Line by line: $dir/html/index.html"
awk -F, '{ printf "%-15s %6s %13s %9s %16s\n", $1, $2, $3, $4, $5; missed += $3 + $5 }
    END { exit NR < 2 || missed > 0 }' "$results" && exit
echo "The seeds miss part of the kernel. Only an AVX2 path that this CPU lacks is expected." >&2
exit 1
