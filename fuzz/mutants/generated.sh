#!/bin/sh
# Usage: generated.sh [FILE|survived|caught|equivalent|new]
# Generates the kernel's mutants, and judges all, or one file's, or those with a verdict from before,
# or with none. Fails if under 98% die, or if the list of equivalents is wrong.
set -eu
export LC_ALL=C
wanted=${1:-}
dir=build/fuzz/generated
results=build/results/fuzz-generated.csv

judge() {
    tr '\t\n' '\0\0' | xargs -0 -r -n 7 -P "$(nproc)" sh fuzz/mutants/judge.sh
}

rm -rf "$dir/scratch"
mkdir "$dir/scratch"
[ -n "$wanted" ] || rm -f "$dir/verdicts"
touch "$dir/verdicts"
cp kernel/*.[ch] "$dir/scratch" # so that an edit during the run cannot move the mutants
for file in "$dir"/scratch/*.[ch]; do awk -f fuzz/mutants/generate.awk "$file"; done >"$dir/mutants"
awk -F '\t' -v wanted="$wanted" 'FILENAME ~ /verdicts$/ { verdict[$1] = $2; next }
    wanted == "" || wanted == $1 || wanted == ($7 in verdict ? verdict[$7] : "new")' "$dir/verdicts" "$dir/mutants" >"$dir/chosen"
[ -s "$dir/chosen" ] || { echo "No mutant is in a file, or has a verdict, called $wanted" >&2 && exit 2; }

# A kill means nothing unless the file passes as it is.
cut -f 1 "$dir/chosen" | uniq | awk '{ print $1 "\t0\tnone\t0\t0\t \t" $1 }' | judge >"$dir/unchanged"
awk -F '\t' '$2 != "survived" { print $1 " fails with no mutation: " ($4 ? $4 : $2); bad = 1 }
    END { exit bad }' "$dir/unchanged" >&2 || exit 2

case $wanted in survived | equivalent) export MUTANT_CORPUS=build/campaign/%/corpus ;; esac
echo "Judging $(wc -l <"$dir/chosen") mutants"
judge <"$dir/chosen" >>"$dir/verdicts"
awk -v results="$results" -v verdicts="$dir/verdicts" -f fuzz/mutants/score.awk \
    fuzz/mutants/equivalent.txt "$dir/verdicts" "$dir/mutants"
