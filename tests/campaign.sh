#!/bin/sh
# Campaigns as a user runs them, in a copy of the tree.
. tests/common.sh
work=build/campaign/decode

oneTimeSetUp() {
    enter_a_copy
    unset CC # the campaigns choose clang
    export FUZZ_TARGET=decode FUZZ_SECONDS=2
}

corpus_size() {
    find $work/corpus -type f | wc -l
}

test_both_engines_add_to_one_corpus_that_clean_keeps() {
    mv corpus/seeds "$tmp/seeds"
    run 0 make -j2 fuzz-afl
    first=$(corpus_size)
    assertTrue "[ $first -gt 1 ]"
    run 0 make fuzz FUZZ_JOBS=2
    mentions "$tmp/out" 'per second'
    second=$(corpus_size)
    assertTrue "[ $second -gt $first ]"
    run 0 make clean
    assertEquals "$second" "$(corpus_size)"
    rm -r corpus/seeds && mv "$tmp/seeds" corpus/seeds
}

test_ctrl_c_ends_a_campaign_with_its_table() {
    for goal in fuzz fuzz-afl; do
        # As a terminal does, timeout passes the signal to its whole process group.
        timeout 120 make -j2 $goal FUZZ_SECONDS=600 >"$tmp/$goal" 2>&1 &
        eventually grep -q ' edges$' "$tmp/$goal"
        kill -INT $!
        wait $!
        eventually grep -q '^decode .* 0$' "$tmp/$goal"
    done
}

test_a_finding_fails_the_campaign_and_replays_until_it_is_fixed() {
    sed -i 's/length > d->max_frame/length >= d->max_frame/' kernel/unmux.c
    mv corpus/seeds "$tmp/seeds"
    for goal in fuzz fuzz-afl; do
        rm -rf build/campaign
        run 2 make -j2 $goal FUZZ_SECONDS=300
        mentions "$tmp/out" 'FINDING in decode'
        replay=$(sed -n 's/^Replay it with: //p' "$tmp/out" | head -n 1)
        run 2 sh -c "$replay"
        mentions "$tmp/err" 'CHECK failed'
    done
    cp "$top/kernel/unmux.c" kernel
    run 0 sh -c "$replay"
    rm -r corpus/seeds && mv "$tmp/seeds" corpus/seeds
}

test_msan_runs_on_request() {
    run 0 make -j2 fuzz FUZZ_SANITIZER=memory
    mentions build/results/fuzz-libfuzzer.csv decode,memory
}

test_oss_fuzz_can_build_the_targets() {
    mkdir "$tmp/oss"
    run 0 env CC=clang CXX=clang++ CFLAGS='-O1 -fsanitize=fuzzer-no-link' OUT="$tmp/oss" \
        LIB_FUZZING_ENGINE=-fsanitize=fuzzer make -j2 fuzz-targets
    run 0 "$tmp/oss/decode" -runs=1000 -dict="$tmp/oss/decode.dict"
    mentions "$tmp/err" 'Done 1000 runs'
}

test_a_bad_setting_is_named() {
    run 2 make fuzz FUZZ_TARGET=nothing
    mentions "$tmp/err" 'no fuzz target is named nothing'
    run 2 make fuzz FUZZ_SECONDS=1m
    mentions "$tmp/err" 'FUZZ_SECONDS=1m'
}

# shellcheck source=/dev/null
. shunit2
