# shellcheck shell=sh disable=SC2154 # campaign.sh sets the variables
# How campaign.sh drives libFuzzer.

# Becomes worker $2 of target $1. Workers share finds through the corpus folder.
start() {
    date +%s.%N >"$work/$1/$engine.started"
    exec "$build/$1" -max_total_time="$FUZZ_SECONDS" -max_len=2048 -timeout=5 -print_final_stats=1 \
        -dict=fuzz/engines/unmux.dict -artifact_prefix="$work/$1/new/" "$work/$1/corpus" "corpus/seeds/$1"
}

# Prints "executions edges seconds" for each worker. The log is last written when a worker ends.
progress() {
    for log in "$work/$1"/libfuzzer.*.log; do
        [ -e "$log" ] || continue
        grep -q '^stat::' "$log" && now=$(date -r "$log" +%s.%N) || now=$(date +%s.%N)
        awk -v now="$now" -v started="$(cat "$work/$1/$engine.started")" '
            /^#[0-9]+.* cov: / { n = substr($1, 2); edges = $4 }
            /^stat::number_of_executed_units/ { n = $2 }
            END { printf "%.0f %d %.1f\n", n, edges, now - started }' "$log"
    done
}

# libFuzzer writes straight to the corpus and to new/. A slow input is not a finding.
collect() {
    rm -f "$work/$1/new"/slow-unit-*
}
