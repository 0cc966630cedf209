#!/bin/sh
# Usage: keep-fuzz.sh [TABLE]...
# Keeps the fuzzing and proof results for the report. Each TABLE is a campaign's result file or a
# history of campaigns, and is added to the campaigns that are kept. The mutants, the coverage and
# the proof come from build/results, each only if it is there.
set -eu
kept=bench/report/kept

if [ $# -gt 0 ]; then
    for table; do
        head -n 1 "$table" | grep -q '^engine,target,sanitizer,' ||
            { echo "$table is not a table of campaigns" >&2 && exit 1; }
    done
    # Columns are only ever added, so the longest header fits all, and older rows leave some empty.
    columns=$(awk 'FNR == 1' $kept/fuzz-libfuzzer.csv $kept/fuzz-afl.csv "$@" | LC_ALL=C sort | tail -n 1)
    # A campaign that is in two tables counts once, and one on a user's decoder not at all.
    for engine in libfuzzer afl; do
        awk -F, -v OFS=, -v engine=$engine -v columns="$columns" '
            BEGIN { print columns; count = split(columns, names) }
            $1 == engine && $2 != "adapter" { $count = $count ""; if (!seen[$0]++) print }' \
            $kept/fuzz-$engine.csv "$@" >$kept/new
        mv $kept/new $kept/fuzz-$engine.csv
        echo "Kept $(($(wc -l <$kept/fuzz-$engine.csv) - 1)) rows in fuzz-$engine.csv"
    done
    sh bench/report/machine.sh fuzz >$kept/fuzz-machine.csv
fi
for name in fuzz-mutants.csv fuzz-generated.csv fuzz-coverage.csv proof.csv; do
    if [ -s build/results/$name ]; then
        cp build/results/$name $kept
        echo "Kept $name"
    else
        echo "Left $name as it was: it is not in build/results"
    fi
done
