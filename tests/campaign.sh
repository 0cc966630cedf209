#!/bin/sh
# Campaigns as a user runs them, in a copy of the tree.
. tests/common.sh
work=build/campaign/decode
history=build/campaign/history.csv

oneTimeSetUp() {
    enter_a_copy
    export CC=gcc # which the campaigns must pass over
    export FUZZ_TARGET=decode FUZZ_SECONDS=1
}

corpus_size() {
    find $work/corpus -type f | wc -l
}

finding_size() {
    sed -n 's/^FINDING in .* (\([0-9]*\) bytes)/\1/p' "$tmp/out" | head -n 1
}

has_moved() {
    awk '/ edges$/ && $4 > 0 { if (last && $4 > last) moved = 1; last = $4 } END { exit !moved }' "$1"
}

test_both_engines_add_to_one_corpus_that_clean_keeps() {
    mv corpus/seeds "$tmp/seeds"
    mkdir -p build/campaign
    old_row=afl,time,address,1.0,5,1,1,0,2026-01-01T00:00:00Z,7.9,6.7
    printf '%s\n' "$(head -n 1 bench/report/results/fuzz-afl.csv | cut -d, -f1-11)" $old_row >$history
    run 0 make -j2 fuzz-afl
    first=$(corpus_size)
    assertTrue "[ $first -gt 1 ]"
    run 0 make fuzz FUZZ_JOBS=2
    mentions "$tmp/out" 'per second'
    mentions "$tmp/out" '% of the branches of unmux.c'
    second=$(corpus_size)
    assertTrue "[ $second -gt $first ]"
    cp -pR build/fuzz build/flags "$tmp"
    run 0 make clean
    mv "$tmp/fuzz" "$tmp/flags" build # to spare the other tests a build
    assertEquals "$second" "$(corpus_size)"
    assertEquals 'afl libfuzzer' "$(awk -F, -v id="$(sh fuzz/campaign/kernel-id.sh)" \
        '$5 > 0 && $10 > 0 && $11 > 0 && $12 > 0 && $13 == id { print $1 }' $history | xargs)"
    assertEquals "$old_row,," "$(sed -n 2p $history)"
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
    code_block sh docs/fuzzing.md 3 >"$tmp/steps"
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
    assertTrue "[ $(finding_size) -le 64 ]"
    mentions "$tmp/out" 'among the seeds, so it failed before any fuzzing: corpus/seeds/decode/planted'

    # A scale that stands for 19,441 bytes, in reads of 724, and a head of zeros.
    rm -r build/campaign corpus/seeds/decode/planted
    { printf 'unmux-v2\361\113\0\0\0\0\0\0\0\0\0\0\324\2\0\0\51' && head -c 39 /dev/zero; } \
        >corpus/seeds/decode/scaled
    run 2 make fuzz FUZZ_MINIMISE_SECONDS=300
    assertTrue "[ $(finding_size) -le 63 ]"
    mentions "$tmp/out" 'cuts the header at offset'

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

frame_buffer='s/sink(h\[0\], data, used);/static uint8_t frame[16384]; \
    size_t at = ((uint32_t)h[4] << 24 | h[5] << 16 | h[6] << 8 | h[7]) - d->remaining; \
    sink(h[0], __builtin_memcpy(frame + at, data, used), used);/'
short_read_size='s/for (size_t size; (size/for (uint16_t size; (size/'
frame_table='s/const uint8_t \*h = d->header;/& volatile int table[4096], n = 0;/
    s/d->filled = 0;/& table[n++] = 0;/'

test_faults_that_need_real_sizes_are_found_unless_the_limit_is_low() {
    faulty_decoder "$frame_buffer" global-buffer-overflow
    faulty_decoder "$frame_table" 'index 4096 out of bounds'
    faulty_decoder "$short_read_size" 'CHECK failed' 'Scale: '
    for goal in fuzz fuzz-afl; do
        rm -r build/campaign/adapter
        run 0 make $goal FUZZ_DECODER="$tmp/mine.c" FUZZ_MAX_SIZE=63K
    done
    run 2 make fuzz-afl FUZZ_DECODER="$tmp/mine.c" FUZZ_SECONDS=300 FUZZ_MINIMISE=no
    mentions "$tmp/out" 'Scale: '
}

# Usage: fails_on_a_capture SED_SCRIPT WORKLOAD SECONDS   Minimises a stream of 100 KiB.
fails_on_a_capture() {
    sed "$1" fuzz/adapter/example.c >"$tmp/mine.c"
    rm -rf build/campaign/adapter && mkdir -p build/campaign/adapter/corpus
    run 0 make build/unmux-gen
    { head -c 32 /dev/zero && build/unmux-gen "$2" --size 100K; } >build/campaign/adapter/corpus/mine
    run 2 make -j2 fuzz FUZZ_DECODER="$tmp/mine.c" FUZZ_MINIMISE_SECONDS="$3"
}

test_a_large_finding_shrinks_by_frames_and_minimising_stops_in_time() {
    fails_on_a_capture 's/data, used);/data, used % 512);/' long-lines 300
    assertEquals 'a head, and one frame of the shortest length that fails' $((32 + 8 + 512)) "$(finding_size)"

    fails_on_a_capture "$frame_table" tiny 2
    mentions "$tmp/out" 'Minimising stopped after 2 s'
    mentions "$tmp/out" 'index 4096 out of bounds'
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
        LIB_FUZZING_ENGINE=-fsanitize=fuzzer .clusterfuzzlite/build.sh
    run 0 unzip -qj "$tmp/oss/decode_seed_corpus.zip" -d "$tmp/oss/seeds"
    assertEquals "$(ls corpus/seeds/decode)" "$(ls "$tmp/oss/seeds")"
    # shellcheck disable=SC2046 # a list of flags
    run 0 "$tmp/oss/decode" -runs=1000 -dict="$tmp/oss/decode.dict" "$tmp/oss/seeds" \
        $(sed -n 's/\(.*\) = /-\1=/p' "$tmp/oss/decode.options")
    mentions "$tmp/err" 'lim: 16777216'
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

test_only_the_private_part_of_a_header_is_mutated() {
    printf '%s\n' '#define A 1' '/* ---- Private ---- */' '#define B_ true' >"$tmp/f.h"
    assertEquals 'f.h top: {{true => false}}' "$(awk -f fuzz/mutants/generate.awk "$tmp/f.h" | cut -f 7)"
}

test_mutants_get_their_verdicts_and_the_list_of_equivalents_is_checked() {
    list=fuzz/mutants/equivalent.txt
    run 0 make -j2 fuzz-mutants FUZZ_MUTANTS=unmux_drain.c
    assertEquals killed "$(verdict_of '{{frames-- => (void)0}}')"
    assertEquals equivalent "$(verdict_of 'budget->bytes {{< => <=}}')"
    mentions build/results/fuzz-generated.csv ,statement,killed,drain

    dead_shortcut='unmux_next: if (d->seen_ {{> => >=}} 0'
    grep -F -e "$dead_shortcut" build/fuzz/generated/mutants | cut -f 7 | sed 's/$/\tsurvived/' \
        >>build/fuzz/generated/verdicts
    run 0 make fuzz-mutants FUZZ_MUTANTS=survived
    assertEquals caught "$(verdict_of "$dead_shortcut")"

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

test_the_ledger_lists_each_kept_finding_once_with_its_cause_and_test() {
    ledger=corpus/findings/ledger.csv
    assertEquals date,target,commit,input,cause,test,summary "$(head -n 1 $ledger)"
    assertEquals "$(cd corpus/findings && find . -mindepth 2 -type f | sort)" \
        "$(awk -F, 'NR > 1 { print "./" $2 "/" $4 }' $ledger | sort)"
    assertEquals 'rows that are malformed' '' "$(sed 1d $ledger |
        grep -Ev '^[0-9]{4}(-[0-9]{2}){2},[a-z]+,[0-9a-f]{7,},[0-9a-f]{40},(kernel|check),[^,]+,[^,]+$')"
    sed 1d $ledger >"$tmp/rows"
    while IFS=, read -r _ target _ input _ guard _; do
        assertEquals "$input" "$(sha1sum <"corpus/findings/$target/$input" | cut -c1-40)"
        assertTrue "$guard or the target $target is gone" "[ -f $guard ] && [ -f fuzz/targets/$target.c ]"
    done <"$tmp/rows"
}

# Usage: id_after SED_SCRIPT   Prints the kernel's id with an edit to its header, which must apply.
id_after() {
    sed "$1" "$top/kernel/unmux.h" >kernel/unmux.h
    cmp -s "$top/kernel/unmux.h" kernel/unmux.h || sh fuzz/campaign/kernel-id.sh
    cp -p "$top/kernel/unmux.h" kernel
}

test_the_kernels_id_follows_its_code_but_not_its_comments_or_version() {
    id=$(sh fuzz/campaign/kernel-id.sh)
    assertEquals "$id" "$(id_after "s|/\\* |/* It's \"new\\n|; s/^    //")"
    assertEquals "$id" "$(id_after '/define UNMUX_RELEASE_/s/as([0-9]*,/as(99,/')"
    for edit in 's/<< 24/<< 25/' 's/:00 "/:00"/'; do
        other=$(id_after "$edit")
        assertTrue "$edit" "[ ${#other} = ${#id} ] && [ '$other' != $id ]"
    done
}

test_a_bad_setting_is_named() {
    run 2 make fuzz FUZZ_TARGET=nothing
    mentions "$tmp/err" 'no fuzz target is named nothing'
    run 2 make fuzz FUZZ_SECONDS=1m
    mentions "$tmp/err" 'FUZZ_SECONDS=1m'
    run 2 make fuzz FUZZ_MAX_SIZE=1G
    mentions "$tmp/err" 'FUZZ_MAX_SIZE=1G is not a size from 64 to 64M'
}

# shellcheck source=/dev/null
. shunit2
