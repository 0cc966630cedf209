# shellcheck shell=sh disable=SC2154 # campaign.sh sets the variables
# How campaign.sh drives libFuzzer.

# Becomes worker $2 of target $1. Workers share finds through the corpus folder. Inputs get time in
# proportion to their speed, or the few that a target stretches would take nearly all of it.
start() {
    exec "$build/$1" -max_total_time="$FUZZ_SECONDS" -max_len="$(max_size "$1")" -timeout=5 \
        -entropic_scale_per_exec_time=1 -dict=fuzz/engines/unmux.dict \
        -artifact_prefix="$work/$1/new/" "$work/$1/corpus" "$(seeds "$1")"
}

# Prints each count of edges that a worker of target $1 has reported.
edges() {
    sed -n 's/^#[0-9].* cov: \([0-9]*\) .*/\1/p' "$work/$1"/libfuzzer.*.log
}

# libFuzzer writes straight to the corpus and to new/. A slow input is not a finding.
collect() {
    rm -f "$work/$1/new"/slow-unit-*
}
