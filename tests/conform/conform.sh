#!/bin/sh
# unmux-conform, on the filter and on a decoder with planted bugs.
. tests/common.sh
planted=build/tests/planted
saved="$tmp/it's saved"

# Usage: conform STATUS [OPTION]... COMMAND
# The limit on time is far off, so that a loaded machine changes no verdict.
conform() {
    expected=$1
    shift
    run "$expected" build/unmux-conform --seconds 60 --save "$saved" --csv "$tmp/csv" "$@"
}

# The kinds that failed, each with its fault and the size of its saved input.
failures() {
    awk -F, '$2 == "FAIL" { printf "%s%s: %s, %s", n++ ? "; " : "", $1, $3, $5 }' "$tmp/csv"
}

# Usage: finds BUG KIND RESULT [OPTION]...
finds() {
    bug=$1 kind=$2 result=$3
    shift 3
    conform 1 --kinds "$kind" "$@" "$planted $bug"
    assertEquals "$kind: $result" "$(failures)"
}

# shellcheck disable=SC2016 # the dollar sign is for the decoder's shell
test_make_conform_passes_the_filter_on_every_kind() {
    run 0 env MAKEFLAGS= make -s -o all -o build/unmux-conform conform \
        DECODER='x='\''build/unmux'\''; "$x"' CONFORM_FLAGS="--kinds all --seconds 60 --save $tmp"
    mentions "$tmp/out" 'Passed 16 of 16'
}

test_a_sound_decoder_passes_without_the_optional_kinds() {
    conform 0 $planted
    assertEquals 'bad-padding tty' "$(awk -F, '$2 == "lacks" { print $1 }' "$tmp/csv" | xargs)"
    conform 1 --kinds tty $planted
}

test_a_decoder_that_fails_only_on_a_cut_header_is_caught_and_replayed() {
    conform 0 --kinds frames,cut-payload,binary,large-frames "$planted one-read-a-header"
    finds one-read-a-header cut-header 'rejects good input, 9'
    holds "$saved/cut-header.bin" '\2\0\0\0\0\0\0\1\n'
    mentions "$tmp/out" '"\2" "\0\0\0\0\0\0\1\n"'

    replay=$(sed -n 's/^ *replay  //p' "$tmp/out")
    run 1 sh -c "cd / && $replay"
    mentions "$tmp/out" '"\2" "\0\0\0\0\0\0\1\n"'
    conform 0 --replay "$saved/cut-header.bin" "$planted one-read-a-header"
    conform 0 --replay "$saved/cut-header.bin" --cuts 1 $planted
}

test_reads_end_at_the_cuts_even_if_the_decoder_is_slow() {
    printf abcdefg >"$tmp/in"
    conform 1 --replay "$tmp/in" --cuts 1,3,6 \
        'for _ in 1 2 3 4; do sleep 0.05; dd bs=99 count=1 status=none; echo; done'
    holds "$saved/replay.stdout" 'a\nbc\ndef\ng\n'
}

test_each_planted_bug_is_named_with_its_smallest_input() {
    finds one-read-a-payload cut-payload 'rejects good input, 10'
    finds merges frames 'wrong output, 9'
    finds merges captures 'wrong output, 9'
    finds merges generated 'wrong output, 9'
    finds text binary 'loses output, 10'
    finds stops-at-empty empty-frames 'loses output, 17'
    finds silent truncated 'reports no error, 9'
    finds drops-buffer truncated 'loses output, 18'
    finds crashes truncated 'crashes, 9'
    finds prints-errors daemon-error 'wrong output, 9'
}

test_every_kind_can_be_shrunk_and_explained() {
    conform 1 --kinds all "$planted merges"
    holds "$tmp/err" ''
    mentions "$tmp/out" 'of 16 required kinds'
}

test_a_signed_length_fails_and_its_unsigned_twin_passes() {
    conform 1 "$planted signed-length"
    assertEquals 'lying-length: wrong output, 20' "$(failures)"
    holds "$saved/lying-length.bin" '\1\0\0\0\200\0\0\0\1\0\0\0\0\0\0\4out\n'
    holds "$saved/lying-length.stdout" 'out\n'
    conform 0 --replay "$saved/lying-length.bin" $planted
}

test_a_length_that_is_misread_at_any_boundary_is_caught() {
    finds signed-bytes large-frames 'rejects good input, 136'
    finds short-length large-frames 'rejects good input, 65544'
    finds three-byte-length lying-length 'wrong output, 20'
    finds wrapping-size lying-length 'wrong output, 20'
}

test_failures_are_ranked_by_what_daemons_send_and_then_by_harm() {
    conform 1 --kinds empty-frames,stream-0,captures,truncated,lying-length,daemon-error \
        "$planted silent signed-length stops-at-empty prints-errors text"
    assertEquals 'captures daemon-error truncated empty-frames lying-length' \
        "$(sed '1,/^Worst first/d; /^$/,$d; s/ .*//' "$tmp/out" | xargs)"
    assertEquals 'high,rarely , high,yes low,yes medium,no medium,yes' \
        "$(sed 1d "$tmp/csv" | cut -d, -f10,11 | xargs)"
    mentions "$tmp/out" 'high    wrong output on good input, which real daemons send'
}

test_a_decoder_that_merges_the_streams_by_design_is_held_to_that() {
    conform 1 --kinds frames "$planted merges"
    mentions "$tmp/out" 'pass --merged'
    conform 0 --merged "$planted merges"
    finds '' frames 'loses output, 9' --merged
    finds 'merges text' binary 'loses output, 10' --merged
    mentions "$saved/binary.sh" ' --merged '
}

test_a_missing_error_hides_no_worse_fault() {
    finds 'silent signed-length' lying-length 'wrong output, 20'
}

# Usage: cannot_start CAUSE COMMAND
cannot_start() {
    conform 2 "$2"
    holds "$tmp/out" ''
    assertEquals "$2" 1 "$(grep -c "$1" "$tmp/err")"
    mentions "$tmp/err" 'cannot run the decoder'
}

# shellcheck disable=SC2016 # the dollar signs are for the decoder's shell
test_a_decoder_that_cannot_start_gets_one_message_with_the_whole_cause() {
    { seq 500 && printf 'No module named demux'; } >"$tmp/trace"
    cannot_start '^No module named demux$' "cat $tmp/trace >&2; exit 1"
    cannot_start '^No module named demux$' "cat $tmp/trace; exit 1"
    cannot_start '^No module named demux$' "cat | { cat $tmp/trace >&2; exit 1; } | cat"
    cannot_start 'not found' ./missing
    cannot_start 'status 137' 'kill -9 $$'
}

test_a_decoder_that_starts_gets_a_verdict_however_wrong_it_is() {
    for decoder in true "$planted; exit 1" "echo warning >&2; $planted" "$planted >&2; exit 1" \
        '! read -r line'; do
        conform 1 --kinds frames "$decoder"
    done
}

test_a_decoder_that_hangs_or_floods_is_stopped() {
    finds hangs truncated 'over the time limit, 35' --seconds 1
    conform 1 --kinds frames --seconds 1 yes
    mentions "$tmp/out" 'over the time limit'
}

test_memory_counts_when_it_is_resident_even_behind_a_pipeline() {
    finds believes-length lying-length 'over the memory limit, 9' --memory 64M
    finds 'believes-length | cat' lying-length 'over the memory limit, 9' --memory 64M
    conform 0 --kinds frames,backlog --memory 8M $planted
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$(cat "$tmp/pid")/status"
}

test_nothing_that_the_decoder_started_outlives_an_interrupted_run() {
    build/unmux-conform --seconds 60 "sleep 100 & echo \$! >$tmp/pid; wait" >/dev/null &
    eventually test -s "$tmp/pid"
    kill $!
    wait $! 2>/dev/null
    eventually has_ended
}

test_a_table_sent_to_an_open_descriptor_is_appended() {
    echo old >"$tmp/log"
    build/unmux-conform --seconds 60 --kinds frames --csv /dev/stdout $planted >>"$tmp/log"
    mentions "$tmp/log" old
    mentions "$tmp/log" frames,pass,,5
}

test_trouble_is_no_verdict() {
    conform 2 --kinds frames,none $planted
    mentions "$tmp/err" "no kind is named 'none'"
    conform 2 $planted silent
    conform 2 --replay "$tmp/missing" $planted
    printf '\1\0' >"$tmp/in"
    conform 2 --replay "$tmp/in" $planted
    mentions "$tmp/err" 'too short'
    conform 2 --replay "$tmp/in" --cuts 3 $planted
    mentions "$tmp/err" '--cuts takes a number from 0 to 2'
    conform 2 --replay "$tmp/in" --csv "$tmp/in" $planted
    holds "$tmp/in" '\1\0'
    run 2 sh -c 'build/unmux-conform --help >/dev/full'
}

# shellcheck source=/dev/null
. shunit2
