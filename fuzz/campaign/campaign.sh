#!/bin/sh
# Usage: campaign.sh libfuzzer|afl ENGINE_BUILD LIBFUZZER_BUILD TARGET...
# Runs a campaign for `make fuzz` and `make fuzz-afl`. Exits 1 if anything was found.
set -eu
engine=$1 build=$2 replayer=$3
shift 3
work=build/campaign
results=build/results/fuzz-$engine.csv
history=$work/history.csv

for setting in "FUZZ_SECONDS=$FUZZ_SECONDS" "FUZZ_JOBS=$FUZZ_JOBS" \
    "FUZZ_MINIMISE_SECONDS=$FUZZ_MINIMISE_SECONDS"; do
    case ${setting#*=} in
    '' | 0* | *[!0-9]*) echo "$setting is not a whole number above 0" >&2 && exit 2 ;;
    esac
done

# An engine defines start, edges and collect.
# shellcheck source=fuzz/engines/libfuzzer.sh
. "fuzz/engines/$engine.sh"
. fuzz/campaign/findings.sh
. fuzz/campaign/profile.sh
. fuzz/campaign/targets.sh

prepare() {
    mkdir -p "$work/$1/corpus" "$work/$1/findings" "$work/$1/new" "$(seeds "$1")"
    head -c 64 /dev/zero >"$work/$1/corpus/zeros" # an engine needs one input that reaches the kernel
    # AFL++'s driver runs this before every other input, so if it fails AFL++ cannot start.
    [ "$engine" != afl ] || printf '##SI' >"$work/$1/corpus/warm-up"
    collect "$1" # what a killed campaign left
    rm -f "$work/$1/$engine".*
    # A known input that still fails is a finding, and AFL++ would skip it. A replay ends at its
    # smallest failure, so each folder goes alone, or another could hide that a seed fails.
    for known in "$(seeds "$1")" "corpus/findings/$1" "$work/$1/findings" "$work/$1/corpus"; do
        [ ! -d "$known" ] || replay "$1" "$known" || return
    done >"$work/$1/replay.log"
}

# Prints a target's "executions bytes edges seconds" so far, over all its workers.
total() {
    {
        cat "$work/$1/$engine".*.runs | od -An -v -tu8 -w16 | sed 's/^/runs /'
        date -r "$work/$1/$engine.started" '+started %s.%N'
        date -r "$work/$1/$engine.running" '+running %s.%N'
        edges "$1" | sed 's/^/edges /'
    } 2>/dev/null | awk '$1 == "runs" { runs += $2; bytes += $3 } $2 > most[$1] { most[$1] = $2 }
        END { printf "%.0f %.0f %d %.1f\n", runs, bytes, most["edges"],
            most["running"] - most["started"] }' || true
}

# Drops the jobs that have ended, and marks the time on the others. A job is PID:TARGET.
running() {
    alive=''
    for job in $jobs; do
        kill -0 "${job%:*}" 2>/dev/null || continue
        alive="$alive $job"
        echo >"$work/${job#*:}/$engine.running"
    done
    jobs=$alive
    [ -n "$jobs" ]
}

# Waits for the jobs that have been started, and shows how they are doing: soon, then less often.
finish_batch() {
    ticks=0 due=10
    while running; do
        sleep 0.1 || true
        [ $((ticks += 1)) -ge $due ] || continue
        due=$((due + (due < 100 ? due : 100)))
        for name in $batch; do
            total "$name" | awk -v name="$name" -v limit="$FUZZ_SECONDS" \
                '{ printf "%-10s %4d/%d s %12s executions %6d edges\n", name, $4 + 0.5, limit, $1, $3 }'
        done
    done
    batch='' started=0
}

# Measures what the targets' seeds and corpora reach together.
measure() {
    rm -rf "$work/profiles"
    for name; do
        profile "$work/profiles" "$name" "$work/$name/corpus" "$(seeds "$name")" || return
    done
    coverage_by_file "$work/profiles" >"$work/coverage.csv"
}

# Prints "lines,branches": the percentages reached of the files in list $1, or of all if it is empty.
reach() {
    awk -F, -v files=" $1 " '
        NR > 1 && (files == "  " || index(files, " " $1 " ")) { for (i = 2; i <= 5; i++) n[i] += $i }
        function share(all, missed) { return all ? int(1000 * (all - missed) / all) / 10 : 100 }
        END { print share(n[2], n[3]) "," share(n[4], n[5]) }' "$work/coverage.csv"
}

# shellcheck disable=SC2317 # the trap calls it
stop() {
    stopped=yes
    for job in $jobs; do kill -INT "${job%:*}" 2>/dev/null || true; done
}

jobs='' batch='' started=0 stopped='' reached='' status=0
workers=$((FUZZ_JOBS > $# ? FUZZ_JOBS / $# : 1))
date=$(date -u +%Y-%m-%dT%H:%M:%SZ)
kernel=$([ -n "${FUZZ_DECODER:-}" ] || sh fuzz/campaign/kernel-id.sh)
trap stop INT TERM
echo "Fuzzing $* with $engine, $FUZZ_SECONDS s each. Ctrl-C stops, and keeps the work."
for target; do
    [ -z "$stopped" ] || break
    reached="$reached $target"
    prepare "$target" || continue
    echo | tee "$work/$target/$engine.started" >"$work/$target/$engine.running"
    for worker in $(seq "$workers"); do
        (
            export FUZZ_COUNTER="$work/$target/$engine.$worker.runs"
            start "$target" "$worker"
        ) >"$work/$target/$engine.$worker.log" 2>&1 &
        jobs="$jobs $!:$target"
    done
    batch="$batch $target"
    [ $((started += workers)) -lt "$FUZZ_JOBS" ] || finish_batch
done
finish_batch

rows=''
for target in $reached; do
    read -r executions bytes edges seconds <<END
$(total "$target")
END
    collect "$target"
    findings=$(find "$work/$target/new" -type f | wc -l)
    for file in "$work/$target/new"/*; do
        [ -e "$file" ] || continue
        triage "$target" "$file" $(((FUZZ_MINIMISE_SECONDS + findings - 1) / findings))
        status=1
    done
    if [ "$executions$findings$stopped" = 00 ]; then
        echo "$engine did not run $target:" >&2
        tail "$work/$target"/*.log >&2
        status=2
    fi
    corpus=$(find "$work/$target/corpus" -type f | wc -l)
    rows="$rows $engine,$target,$FUZZ_SANITIZER,$seconds,$executions,$edges,$corpus,$findings:$bytes"
done

# A failing input would end the measurement too, and a decoder with no source has nothing to measure.
shares=,
# shellcheck disable=SC2086 # a list of names
if [ $status = 0 ] && [ -n "$FUZZ_SOURCES" ] && measure $reached; then shares=$(reach ''); fi
columns=engine,target,sanitizer,seconds,executions,edges,corpus,findings,date
columns=$columns,lines_percent,branches_percent,bytes,kernel
echo $columns >"$results"
for row in $rows; do echo "${row%:*},$date,$shares,${row#*:},$kernel"; done >>"$results"

# Rows from before a column was added leave it empty.
touch "$history"
awk -F, -v OFS=, -v columns=$columns 'BEGIN { print columns; count = split(columns, names) }
    FNR > 1 { $count = $count ""; print }' "$history" "$results" >"$history.new"
mv "$history.new" "$history"

awk -F, '{ printf "%s%-10s %8s %12s %10s %10s %6s %7s %9s\n", (NR == 1 ? "\n" : ""), $2, $4, $5,
    (NR == 1 ? "per second" : $4 > 0 ? int($5 / $4) : "-"),
    (NR == 1 ? "MB decoded" : int($12 / 1e6)), $6, $7, $8 }' "$results"
if [ "$shares" != , ]; then
    files=$(for name in $reached; do [ "$name" = adapter ] || subject "$name"; done | sort -u | xargs)
    shares=$(reach "$files")
    echo "Reached ${shares%,*}% of the lines and ${shares#*,}% of the branches of ${files:-your decoder}"
fi
awk -F, 'NR > 1 { n += $5 } END { printf "All campaigns so far: %.0f executions, in %s\n", n, FILENAME }' \
    "$history"
exit "$status"
