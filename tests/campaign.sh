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

setUp() {
    rm -rf build/campaign corpus/seeds/decode
    cp -R "$top/corpus/seeds/decode" corpus/seeds
}

corpus_size() {
    find $work/corpus -type f | wc -l
}

has_moved() {
    awk '/ failures$/ && $4 > 0 { if (last && $4 > last) moved = 1; last = $4 } END { exit !moved }' "$1"
}

# Usage: column NAME TABLE   Prints that column of the table's last row.
column() {
    awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } END { print $at[name] }' "$2"
}

page() {
    tail -n 1 "$tmp/out" | sed 's/^Coverage and findings: //'
}

# Usage: replay STATUS   Runs the command that the last campaign printed.
replay() {
    run "$1" sh -c "$(sed -n 's/^Replay it with: //p' "$tmp/out" | head -n 1)"
}

test_both_engines_add_to_one_corpus_that_clean_keeps() {
    rm -r corpus/seeds/decode && mkdir -p build/campaign
    old_row=afl,time,address,1.0,5,1,1,0,2026-01-01T00:00:00Z,7.9,6.7
    printf '%s\n' engine,target,sanitizer,seconds,executions,edges,corpus,findings,date,lines_percent,branches_percent \
        $old_row >$history
    run 0 make -j2 fuzz-afl
    first=$(corpus_size)
    assertTrue "[ $first -gt 2 ]"
    run 0 make fuzz FUZZ_JOBS=2
    mentions "$(page)" '<img src="decode.svg"'
    mentions "$(dirname "$(page)")/decode.svg" 'Branches reached'
    mentions "$(dirname "$(page)")/decode/index.html" unmux.c
    mentions "$tmp/out" "counts $(awk -F, '{ sum += $5 } END { print sum }' $history) executions"
    second=$(corpus_size)
    assertTrue "[ $second -gt $first ]"
    cp -pR build/fuzz build/flags "$tmp"
    run 0 make clean
    mv "$tmp/fuzz" "$tmp/flags" build # to spare the other tests a build
    assertEquals "$second" "$(corpus_size)"
    assertEquals 'afl libfuzzer' "$(awk -F, -v id="$(sh fuzz/campaign/kernel-id.sh)" \
        '$5 && $10 && $11 && $12 && $13 == id && $14 && $18 && $19 == id { print $1 }' $history | xargs)"
    assertEquals "$old_row,,,,,,,," "$(sed -n 2p $history)"
}

test_campaigns_share_a_target_and_each_records_what_ran_after_a_signal() {
    rm -r corpus/seeds/decode
    run 0 make -j2 build/fuzz/afl-mutator.so build/fuzz/afl-address/decode fuzz-targets build/fuzz/coverage/decode
    for way in fuzz:INT fuzz-afl:HUP fuzz:TERM; do
        # As a terminal does, timeout passes the signal to its whole process group.
        timeout 120 make "${way%:*}" FUZZ_SECONDS=600 >"$tmp/$way" 2>&1 &
        echo $! >"$tmp/$way.pid"
        eventually has_moved "$tmp/$way"
    done
    for way in fuzz:INT fuzz-afl:HUP fuzz:TERM; do
        kill -"${way#*:}" "$(cat "$tmp/$way.pid")"
        eventually grep -q '^Coverage and findings: ' "$tmp/$way"
    done
    wait
    assertEquals 'libfuzzer afl libfuzzer' "$(awk -F, 'NR > 1 && $5 > 0 { print $1 }' $history | xargs)"
}

test_a_default_campaign_gives_proved_code_less_time() {
    # shellcheck disable=SC2016 # for make
    ask='brief: ; @echo "$$FUZZ_BRIEF"'
    assertEquals 'decode roundtrip split' "$(env -u FUZZ_TARGET make --eval "$ask" brief)"
    assertEquals '' "$(make --eval "$ask" brief)"
}

test_pruning_loses_no_coverage_and_no_named_input() {
    rm -r corpus/seeds/decode
    run 0 make -j2 fuzz
    reached=$(column target_branches_reached $history)
    before=$(corpus_size)
    head -c 64 /dev/zero >$work/corpus/mine
    run 0 make fuzz-prune
    assertTrue "[ $(corpus_size) -lt $before ] && [ -f $work/corpus/mine ]"
    run 0 make fuzz
    assertTrue "[ $(column target_branches_at_start $history) -ge $reached ]"
}

test_the_manuals_bug_is_found_and_its_cut_is_shown_until_it_is_fixed() {
    code_block sh docs/fuzzing.md 3 >"$tmp/steps"
    rm -r corpus/seeds/decode
    for steps in "sh $tmp/steps" 'make fuzz-afl FUZZ_MAX_FAILURES=1'; do
        rm -rf build/campaign
        run 2 env FUZZ_SECONDS=300 FUZZ_MINIMISE_SECONDS=300 sh -c "$steps"
        replay 2
        mentions "$tmp/err" 'cuts the header at offset'
        mentions "$tmp/err" 'CHECK failed'
    done

    run 2 make fuzz FUZZ_MINIMISE=no
    mentions "$tmp/out" "an earlier finding that still fails: $work/findings/"
    assertTrue "it blocked the search" "[ $(column executions $history) -gt 0 ]"

    # One seed shrinks only by whole frames. The other has a scale that stands for 19,441 bytes in
    # reads of 724, and fails another check.
    rm -r build/campaign && mkdir -p corpus/seeds/decode $work/corpus
    cp tests/late-cut.bin corpus/seeds/decode/planted
    { printf 'unmux-v2\361\113\0\0\0\0\0\0\0\0\0\0\324\2\0\0\51' && head -c 39 /dev/zero; } >$work/corpus/scaled
    run 2 make fuzz FUZZ_MAX_FAILURES=2 FUZZ_MINIMISE_SECONDS=300
    assertEquals 'findings' 1 "$(column findings $history)"
    mentions "$tmp/out" 'among the seeds, so it failed before any fuzzing: corpus/seeds/decode/planted'
    mentions "$tmp/out" 'Probably the same bug'
    assertEquals 'large findings' '' "$(find $work/findings -type f -size +63c)"

    cp "$top/kernel/unmux.c" kernel
    replay 0
}

test_two_bugs_that_each_fail_several_checks_are_two_findings() {
    sed -i 's/if (d->seen_ > 0 || d->mode/if (d->seen_ > 3 || d->mode/
        s/length > d->max_frame/length >= d->max_frame/' kernel/unmux.c
    run 2 make -j2 fuzz FUZZ_MINIMISE_SECONDS=300
    assertEquals 2 "$(column findings $history)"
    mentions "$tmp/out" 'Probably the same bug'
    cp "$top/kernel/unmux.c" kernel
}

test_the_example_decoder_passes_on_both_engines() {
    for goal in fuzz fuzz-afl; do
        run 0 make -j2 $goal FUZZ_DECODER=fuzz/adapter/example.c
        mentions "$(page)" 'in fuzz/adapter/example.c'
    done
}

# Usage: faulty_decoder SED_SCRIPT WORDS...   Checks that a campaign finds the fault, and says so.
faulty_decoder() {
    sed "$1" fuzz/adapter/example.c >"$tmp/mine.c"
    shift
    rm -rf build/campaign/adapter
    run 2 make -j2 fuzz FUZZ_DECODER="$tmp/mine.c" FUZZ_SECONDS=300 FUZZ_MAX_FAILURES=1 FUZZ_MINIMISE=no
    for words; do mentions "$tmp/out" "$words"; done
}

test_a_users_decoder_is_held_to_the_reference() {
    faulty_decoder 's/sink(h\[0\], data, used)/sink(h[0], data, used - (used > 1))/' 'CHECK failed' '  expected  '
    faulty_decoder 's/return d.filled == 0 && /return /' 'succeeded == well_formed'
    replay 2
    mentions "$tmp/err" 'input truncated in a header'

    sed -i 's/is_strict = true/is_strict = false/' "$tmp/mine.c"
    run 0 make fuzz FUZZ_DECODER="$tmp/mine.c"
}

two_bugs='s/sink(h\[0\], data, used);/volatile int table[2] = {0}, big = 0x7fffffff; \
    if (h[0] == 2 \&\& h[7] == 8) table[h[0]]++; \
    if (h[0] == 1 \&\& h[7] == 9) big++; &/'

test_two_bugs_are_each_reported_once_and_their_bytes_stay_text() {
    sed "$two_bugs" fuzz/adapter/example.c >"$tmp/mine.c"
    mine=build/campaign/adapter/corpus
    rm -r corpus/seeds/decode
    for goal in fuzz-afl fuzz; do
        rm -rf build/campaign/adapter
        run 2 make -j2 $goal FUZZ_DECODER="$tmp/mine.c" FUZZ_SECONDS=300 FUZZ_MAX_FAILURES=2
        assertEquals 2 "$(grep -c '^FINDING' "$tmp/out")"
        assertEquals 1 "$(grep -c '<h3>.*stack-buffer-overflow in feed' "$(page)")"
        assertEquals 1 "$(grep -c '<h3>.*mine.c:[0-9:]* runtime error: signed' "$(page)")"
    done

    rm -r build/campaign/adapter && mkdir -p $mine
    { head -c 32 /dev/zero && printf '\2\0\0\0\0\0\0\10<script>'; } >"$tmp/markup"
    name=$(sha1sum <"$tmp/markup" | cut -c 1-40)
    cp "$tmp/markup" "$mine/$name"
    run 2 make fuzz FUZZ_DECODER="$tmp/mine.c" FUZZ_MAX_FAILURES=1 FUZZ_MINIMISE=no
    mentions "$(page)" '|&lt;script&gt;|'
    run 0 make fuzz-prune FUZZ_DECODER="$tmp/mine.c"
    same "$tmp/markup" "$mine/$name"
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
    run 2 make fuzz-afl FUZZ_DECODER="$tmp/mine.c" FUZZ_SECONDS=300 FUZZ_MAX_FAILURES=1 FUZZ_MINIMISE=no
    mentions "$tmp/out" 'Scale: '

    # AFL++'s own stages can make such an input whatever the limit.
    run 0 env FUZZ_LIMIT=64512 build/fuzz/afl-address/adapter build/campaign/adapter/findings/*
    run 134 build/fuzz/afl-address/adapter build/campaign/adapter/findings/*
}

slow_on_a_large_read='s/const uint8_t \*h = d->header;/& long clock(void); \
    while (size > 32 << 20 \&\& clock() < 3200000);/'

test_an_input_that_is_only_large_is_not_a_hang() {
    faulty_decoder 's/used = 1;/for (volatile int spin = h[0] == 3; spin;); &/' timeout
    rm -r build/campaign/adapter && mkdir -p build/campaign/adapter/corpus
    sed "$slow_on_a_large_read" fuzz/adapter/example.c >"$tmp/mine.c"
    { printf 'unmux-v2\0\0\0\4' && head -c 52 /dev/zero; } >build/campaign/adapter/corpus/large
    run 0 make fuzz FUZZ_DECODER="$tmp/mine.c"
}

# Usage: fails_on_a_capture SED_SCRIPT WORKLOAD SECONDS   Minimises a stream of 100 KiB.
fails_on_a_capture() {
    sed "$1" fuzz/adapter/example.c >"$tmp/mine.c"
    rm -rf build/campaign/adapter && mkdir -p build/campaign/adapter/corpus
    run 0 make build/unmux-gen
    { head -c 32 /dev/zero && build/unmux-gen "$2" --size 100K; } >build/campaign/adapter/corpus/mine
    run 2 make -j2 fuzz FUZZ_DECODER="$tmp/mine.c" FUZZ_MAX_FAILURES=1 FUZZ_MINIMISE_SECONDS="$3"
}

test_a_large_finding_shrinks_by_frames_and_minimising_stops_in_time() {
    fails_on_a_capture 's/data, used);/data, used % 512);/' long-lines 300
    size=$(sed -n 's/^FINDING in .* (\([0-9]*\) bytes)/\1/p' "$tmp/out")
    assertTrue 'a head, the shortest frame that fails, and a frame that shows the loss' \
        "[ $size -le $((32 + 8 + 512 + 9)) ]"

    fails_on_a_capture "$frame_table" tiny 2
    mentions "$tmp/out" 'Minimising stopped early'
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

test_each_kind_of_mutant_is_generated_but_only_in_private_code() {
    printf '%s\n' '#define A 1' '/* ---- Private: 1 < 2 */' 'int f(int *a)' '{' '    g("3 + 4");' \
        '    if (*a < b)' '        return *a * 2;' '    return c ? d : e;' '}' >"$tmp/f.h"
    run 0 /usr/bin/python3 -B -c 'import pathlib, sys, fuzz.mutants.generate as generate
print(*generate.mutants_of(pathlib.Path(sys.argv[1])), sep="\n")' "$tmp/f.h"
    assertEquals '5: {{g("3 + 4") => (void)0}};
6: if ({{*a < b => true}})
6: if ({{*a < b => false}})
6: if (*a {{< => <=}} b)
6: if (*a {{< => >=}} b)
7: {{return *a * 2 => (void)0}};
7: return *a {{* => /}} 2;
7: return *a * {{2 => (2 + 1)}};
7: return *a * {{2 => (2 - 1)}};
8: return c{{ ? => || true ?}} d : e;
8: return c{{ ? => && false ?}} d : e;' "$(cut -d : -f 2- "$tmp/out")"
}

test_a_file_is_scored_by_a_sample_and_only_if_it_passes_as_it_is() {
    score=build/results/fuzz-score.csv
    run 0 make fuzz-mutants FUZZ_MUTANTS=unmux_time.c FUZZ_SAMPLE=8
    assertEquals 8 "$(column sampled $score)"
    assertTrue "[ $(column killed $score) -gt 0 ]"
    mentions "$tmp/out" 'by seeds alone'

    sed -i 's/1000000000/1000000001/' kernel/unmux_time.c
    run 2 make fuzz-mutants FUZZ_MUTANTS=unmux_time.c
    mentions "$tmp/err" 'unmux_time.c fails with no mutation'
    cp "$top/kernel/unmux_time.c" kernel
}

test_every_planted_bug_still_fits_its_file() {
    grep -v '^#' fuzz/mutants/mutants.txt >"$tmp/bugs"
    while read -r _ && read -r name _ file && IFS= read -r old && read -r _; do
        [ -f "$file" ] || file=kernel/$file
        assertEquals "$name" 1 "$(grep -cF -e "$old" "$file")"
    done <"$tmp/bugs"
}

test_the_ledger_lists_each_kept_finding_once_with_its_cause_and_test() {
    ledger=corpus/findings/ledger.csv
    assertEquals date,target,commit,input,cause,test,summary "$(head -n 1 $ledger)"
    assertEquals "$(cd corpus/findings && find . -mindepth 2 -type f | sed 's|/large/|/|' | sort)" \
        "$(awk -F, 'NR > 1 { print "./" $2 "/" $4 }' $ledger | sort)"
    assertEquals 'rows that are malformed' '' "$(sed 1d $ledger |
        grep -Ev '^[0-9]{4}(-[0-9]{2}){2},[a-z]+,[0-9a-f]{7,},[0-9a-f]{40},(kernel|follower|check),[^,]+,[^,]+$')"
    sed 1d $ledger >"$tmp/rows"
    while IFS=, read -r _ target _ input _ guard _; do
        assertEquals "$input" "$(find corpus/findings -name "$input" -exec sha1sum {} + | cut -c1-40)"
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

test_a_targets_id_follows_its_program_too() {
    before=$(sh fuzz/campaign/kernel-id.sh stray)
    echo 'int more;' >>programs/filter/stray.c
    assertNotEquals "$before" "$(sh fuzz/campaign/kernel-id.sh stray)"
    cp "$top/programs/filter/stray.c" programs/filter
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
