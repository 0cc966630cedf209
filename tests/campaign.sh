#!/bin/sh
# Campaigns as a user runs them, in a copy of the tree.
. tests/common.sh
work=build/campaign/decode

oneTimeSetUp() {
    enter_a_copy
    export CC=gcc # which the campaigns must pass over
    export FUZZ_TARGET=decode FUZZ_SECONDS=1
}

corpus_size() {
    find $work/corpus -type f | wc -l
}

has_moved() {
    awk '/ edges$/ && $4 > 0 { if (last && $4 > last) moved = 1; last = $4 } END { exit !moved }' "$1"
}

test_both_engines_add_to_one_corpus_that_clean_keeps() {
    mv corpus/seeds "$tmp/seeds"
    run 0 make -j2 fuzz-afl
    first=$(corpus_size)
    assertTrue "[ $first -gt 1 ]"
    run 0 make fuzz FUZZ_JOBS=2
    mentions "$tmp/out" 'per second'
    mentions "$tmp/out" '% of the branches of kernel/'
    second=$(corpus_size)
    assertTrue "[ $second -gt $first ]"
    cp -pR build/fuzz build/flags "$tmp"
    run 0 make clean
    mv "$tmp/fuzz" "$tmp/flags" build # to spare the other tests a build
    assertEquals "$second" "$(corpus_size)"
    assertEquals 'afl libfuzzer' \
        "$(awk -F, 'NR > 1 && $5 > 0 && $10 > 0 && $11 > 0 { print $1 }' build/campaign/history.csv | xargs)"
    rm -r corpus/seeds && mv "$tmp/seeds" corpus/seeds
}

test_progress_moves_and_ctrl_c_ends_a_campaign_with_its_table() {
    for goal in fuzz fuzz-afl; do
        # As a terminal does, timeout passes the signal to its whole process group.
        timeout 120 make -j2 $goal FUZZ_SECONDS=600 >"$tmp/$goal" 2>&1 &
        eventually has_moved "$tmp/$goal"
        kill -INT $!
        wait $!
        eventually grep -q '^decode .* 0$' "$tmp/$goal"
    done
}

test_the_manuals_bug_is_found_and_its_cut_is_shown_until_it_is_fixed() {
    code_block sh docs/fuzzing.md 2 >"$tmp/steps"
    mv corpus/seeds "$tmp/seeds"
    for steps in "sh $tmp/steps" 'make fuzz-afl'; do
        rm -rf build/campaign
        run 2 env FUZZ_SECONDS=300 sh -c "$steps"
        mentions "$tmp/out" 'FINDING in decode'
        mentions "$tmp/out" 'cuts the header at offset'
        replay=$(sed -n 's/^Replay it with: //p' "$tmp/out" | head -n 1)
        run 2 sh -c "$replay"
        mentions "$tmp/err" 'cuts the header at offset'
        mentions "$tmp/err" 'CHECK failed'
    done

    run 2 make fuzz FUZZ_MINIMISE=no
    mentions "$tmp/out" "an earlier finding that still fails: $work/findings/"

    # The smaller findings must not hide this seed. It shrinks only by whole frames.
    cp tests/late-cut.bin corpus/seeds/decode/planted
    run 2 make fuzz
    assertTrue "[ $(sed -n 's/^FINDING in decode (\([0-9]*\) bytes)/\1/p' "$tmp/out") -le 64 ]"
    mentions "$tmp/out" 'among the seeds, so it failed before any fuzzing: corpus/seeds/decode/planted'

    cp "$top/kernel/unmux.c" kernel
    run 0 sh -c "$replay"
    rm -r corpus/seeds && mv "$tmp/seeds" corpus/seeds
}

test_the_example_decoder_passes_on_both_engines() {
    for goal in fuzz fuzz-afl; do
        run 0 make -j2 $goal FUZZ_DECODER=fuzz/adapter/example.c
        mentions "$tmp/out" 'of your decoder'
    done
}

# Usage: faulty_decoder SED_SCRIPT WORDS...   Checks that a campaign finds the fault, and says so.
faulty_decoder() {
    sed "$1" fuzz/adapter/example.c >"$tmp/mine.c"
    shift
    rm -rf build/campaign/adapter
    run 2 make -j2 fuzz FUZZ_DECODER="$tmp/mine.c" FUZZ_SECONDS=300 FUZZ_MINIMISE=no
    for words; do mentions "$tmp/out" "$words"; done
}

test_a_users_decoder_is_held_to_the_reference() {
    faulty_decoder 's/sink(h\[0\], data, used)/sink(h[0], data, used - (used > 1))/' 'CHECK failed' '  expected  '
    faulty_decoder 's/return d.filled == 0 && /return /' 'succeeded == well_formed'
    run 2 sh -c "$(sed -n 's/^Replay it with: //p' "$tmp/out")"
    mentions "$tmp/err" 'input truncated in a header'

    sed -i 's/is_strict = true/is_strict = false/' "$tmp/mine.c"
    run 0 make fuzz FUZZ_DECODER="$tmp/mine.c"
}

test_an_overrun_by_one_byte_and_a_leak_are_caught() {
    faulty_decoder 's/used = 1;/used = 1 + 0 * ((volatile const uint8_t *)data)[size];/' \
        AddressSanitizer 'in feed'
    faulty_decoder 's/used = 1;/void *malloc(size_t), *volatile lost = malloc(used = 1); lost = 0;/' \
        'detected memory leaks'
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

# Usage: verdict_of TEXT   Prints the verdict of the mutant whose name holds the text.
verdict_of() {
    grep -F -e "$1" build/fuzz/generated/verdicts | cut -f 2
}

test_each_kind_of_mutant_is_generated_and_comments_and_strings_are_not() {
    printf '%s\n' '/* 1 < 2 */' 'int f(int *a)' '{' '    g("3 + 4");' '    if (*a < b)' \
        '        return *a * 2;' '    return c;' '}' >"$tmp/f.c"
    awk -f fuzz/mutants/generate.awk "$tmp/f.c" | cut -f 2,3,7 | tr '\t' ' ' >"$tmp/made"
    cat >"$tmp/wanted" <<'END'
4 statement f.c f: {{g("3 + 4") => (void)0}};
5 condition f.c f: if ({{*a < b => true}})
5 condition f.c f: if ({{*a < b => false}})
5 comparison f.c f: if (*a {{< => <=}} b)
5 comparison f.c f: if (*a {{< => >=}} b)
6 statement f.c f: {{return *a * 2 => (void)0}};
6 arithmetic f.c f: return *a {{* => /}} 2;
6 constant f.c f: return *a * {{2 => (2 + 1)}};
6 constant f.c f: return *a * {{2 => (2 - 1)}};
END
    same "$tmp/made" "$tmp/wanted"
}

test_mutants_get_their_verdicts_and_the_list_of_equivalents_is_checked() {
    list=fuzz/mutants/equivalent.txt
    run 0 make -j2 fuzz-mutants FUZZ_MUTANTS=unmux_drain.c
    assertEquals killed "$(verdict_of '{{frames-- => (void)0}}')"
    assertEquals equivalent "$(verdict_of 'budget->bytes {{< => <=}}')"
    mentions build/results/fuzz-generated.csv ,statement,killed,drain

    sed -i '/^unmux_drain.c/d' $list
    printf '\n# Wrong.\n%s\n%s\n' 'unmux_drain.c unmux_drain: {{frames-- => (void)0}};' gone >>$list
    sed -i '1i /* Every line moves down. */' kernel/unmux_drain.c
    run 2 make fuzz-mutants FUZZ_MUTANTS=equivalent
    assertEquals survived "$(verdict_of 'budget->bytes {{< => <=}}')"
    mentions "$tmp/err" 'kill under 98%'
    mentions "$tmp/err" 'kills it: unmux_drain.c'
    mentions "$tmp/err" 'no longer generated: gone'

    sed -i 's/frames--;/frames++;/' kernel/unmux_drain.c
    run 2 make fuzz-mutants FUZZ_MUTANTS=unmux_drain.c
    mentions "$tmp/err" 'unmux_drain.c fails with no mutation'
    cp "$top/kernel/unmux_drain.c" kernel
}

test_every_planted_bug_still_fits_the_kernel() {
    grep -v '^#' fuzz/mutants/mutants.txt >"$tmp/bugs"
    while read -r _ && read -r name _ file && IFS= read -r old && read -r _; do
        assertEquals "$name" 1 "$(grep -cF -e "$old" "kernel/$file")"
    done <"$tmp/bugs"
}

test_a_bad_setting_is_named() {
    run 2 make fuzz FUZZ_TARGET=nothing
    mentions "$tmp/err" 'no fuzz target is named nothing'
    run 2 make fuzz FUZZ_SECONDS=1m
    mentions "$tmp/err" 'FUZZ_SECONDS=1m'
}

# shellcheck source=/dev/null
. shunit2
