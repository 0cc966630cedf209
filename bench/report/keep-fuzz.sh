#!/bin/sh
# Usage: keep-fuzz.sh [TABLE]...
# Keeps the fuzzing and proof results for the report. Each TABLE is a campaign's result file or a
# history of campaigns; together they replace the campaigns that are kept. The mutants, the coverage
# and the proof come from build/results, each only if it is there.
set -eu
kept=bench/report/kept

if [ $# -gt 0 ]; then
    for table; do
        grep -q '^engine,target,.*,date,' "$table" ||
            { echo "$table is not a table of campaigns" >&2 && exit 1; }
    done
    # A campaign that is in two tables counts once, and one on a user's decoder not at all.
    for engine in libfuzzer afl; do
        awk -F, -v engine=$engine 'NR == 1 || ($1 == engine && $2 != "adapter" && !seen[$0]++)' "$@" \
            >$kept/new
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
