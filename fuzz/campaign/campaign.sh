#!/bin/sh
# Usage: campaign.sh libfuzzer|afl ENGINE_BUILD LIBFUZZER_BUILD TARGET...
# Runs a campaign for `make fuzz` and `make fuzz-afl`. Exits 1 if anything was found.
set -eu
engine=$1 build=$2 replayer=$3
shift 3
work=build/campaign
results=build/results/fuzz-$engine.csv

for setting in "FUZZ_SECONDS=$FUZZ_SECONDS" "FUZZ_JOBS=$FUZZ_JOBS"; do
    case ${setting#*=} in
    '' | 0* | *[!0-9]*) echo "$setting is not a whole number above 0" >&2 && exit 2 ;;
    esac
done

# An engine defines start, progress and collect.
# shellcheck source=fuzz/engines/libfuzzer.sh
. "fuzz/engines/$engine.sh"

# Runs TARGET once on each of some files or folders.
replay() {
    program=$replayer/$1 prefix=$work/$1/new/
    shift
    "$program" -runs=0 -timeout=5 -artifact_prefix="$prefix" "$@" 2>&1
}

prepare() {
    mkdir -p "$work/$1/corpus" "$work/$1/findings" "$work/$1/new" "corpus/seeds/$1"
    head -c 64 /dev/zero >"$work/$1/corpus/zeros" # an engine needs one input that reaches the kernel
    # AFL++'s driver runs this before every other input, so if it fails AFL++ cannot start.
    [ "$engine" != afl ] || printf '##SI' >"$work/$1/corpus/warm-up"
    collect "$1" # what a killed campaign left
    rm -f "$work/$1/$engine".*.log
    # A known input that still fails is a finding, and AFL++ would skip it.
    replay "$1" "$work/$1/corpus" "$work/$1/findings" corpus/seeds/"$1" >"$work/$1/replay.log"
}

# Minimises a new finding, keeps it, and says how to replay it.
triage() {
    small=$work/$1/minimised
    cp "$2" "$small"
    case ${FUZZ_MINIMISE:-yes}:$2 in
    no:* | */timeout-*) ;; # each step towards a smaller hang would cost a time-out
    *) "$replayer/$1" -minimize_crash=1 -runs=5000 -timeout=5 \
        -exact_artifact_path="$small" "$2" >"$work/$1/minimise.log" 2>&1 || true ;;
    esac
    kept=$work/$1/findings/$(sha1sum <"$small" | cut -c1-40)
    mv "$small" "$kept"
    rm "$2"
    printf '\nFINDING in %s (%s bytes)\n' "$1" "$(wc -c <"$kept")"
    replay "$1" "$kept" | grep -m1 -E 'CHECK failed|runtime error|SUMMARY' || true
    [ "$FUZZ_SANITIZER" = address ] && sanitizer= || sanitizer=" FUZZ_SANITIZER=$FUZZ_SANITIZER"
    echo "Replay it with: make fuzz-replay FUZZ_TARGET=$1 FUZZ_INPUT=$kept$sanitizer"
}

# Prints a target's "executions edges seconds" over all its workers.
total() {
    progress "$1" | awk '{ n += $1; if ($2 > e) e = $2; if ($3 > s) s = $3 }
        END { printf "%.0f %d %s\n", n, e, s + 0 }'
}

running() {
    for pid in $pids; do
        ! kill -0 "$pid" 2>/dev/null || return 0
    done
    return 1
}

# Waits for the jobs that have been started, and shows how they are doing.
finish_batch() {
    ticks=0
    while running; do
        sleep 0.2 || true
        [ $((ticks += 1)) -ge 25 ] || continue
        ticks=0
        for name in $batch; do
            total "$name" | awk -v name="$name" -v limit="$FUZZ_SECONDS" \
                '{ printf "%-10s %4d/%d s %12s executions %6d edges\n", name, $3, limit, $1, $2 }'
        done
    done
    pids='' batch='' started=0
}

# shellcheck disable=SC2317 # the trap calls it
stop() {
    stopped=yes
    for pid in $pids; do kill -INT "$pid" 2>/dev/null || true; done
}

pids='' batch='' started=0 stopped='' reached='' status=0
workers=$((FUZZ_JOBS > $# ? FUZZ_JOBS / $# : 1))
trap stop INT TERM
echo "Fuzzing $* with $engine, $FUZZ_SECONDS s each. Ctrl-C stops, and keeps the work."
for target; do
    [ -z "$stopped" ] || break
    reached="$reached $target"
    prepare "$target" || continue
    for worker in $(seq "$workers"); do
        start "$target" "$worker" >"$work/$target/$engine.$worker.log" 2>&1 &
        pids="$pids $!"
    done
    batch="$batch $target"
    [ $((started += workers)) -lt "$FUZZ_JOBS" ] || finish_batch
done
finish_batch

echo engine,target,sanitizer,seconds,executions,edges,corpus,findings >"$results"
for target in $reached; do
    read -r executions edges seconds <<END
$(total "$target")
END
    collect "$target"
    findings=0
    for file in "$work/$target/new"/*; do
        [ -e "$file" ] || continue
        triage "$target" "$file"
        findings=$((findings + 1)) status=1
    done
    if [ "$executions$findings$stopped" = 00 ]; then
        echo "$engine did not run $target:" >&2
        tail "$work/$target"/*.log >&2
        status=2
    fi
    corpus=$(find "$work/$target/corpus" -type f | wc -l)
    echo "$engine,$target,$FUZZ_SANITIZER,$seconds,$executions,$edges,$corpus,$findings" >>"$results"
done
awk -F, '{ printf "%s%-10s %8s %12s %10s %6s %7s %9s\n", (NR == 1 ? "\n" : ""), $2, $4, $5,
    (NR == 1 ? "per second" : $4 > 0 ? int($5 / $4) : "-"), $6, $7, $8 }' "$results"
exit "$status"
