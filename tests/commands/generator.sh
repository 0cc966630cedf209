#!/bin/sh
# unmux-gen.
. tests/common.sh
gen=build/unmux-gen

# Users' results depend on these bytes, so the sums never change. Five seeds give every damage.
test_each_workload_gives_the_bytes_that_it_always_has() {
    while read -r workload sum; do
        for seed in 0 1 2 3 4; do $gen "$workload" --size 200K --seed $seed; done >"$tmp/streams"
        assertEquals "$workload" "$sum" "$(cksum <"$tmp/streams")"
    done <<'END'
tiny 1373446220 1024000
logs 4064258485 1024000
bulk 218265837 1024000
empty 1103663526 1024000
huge 2531126682 1024000
long-lines 1442851071 1024000
tty 3975159515 1024000
damaged 3007721683 1023989
stamped 1471112738 1024000
END
    assertEquals 'the defaults' "$($gen logs --size 1M --seed 1 | cksum)" "$($gen logs | cksum)"
}

test_mistakes_are_named() {
    run 2 $gen nothing
    mentions "$tmp/err" nothing
    run 2 $gen logs --size 99999999999T
    run 1 $gen logs --expect-stdout /dev/full
}

test_one_file_for_both_streams_gets_them_in_wire_order() {
    $gen logs --expect-stdout "$tmp/both" --expect-stderr "$tmp/./both" >"$tmp/in"
    run 0 build/unmux --stderr - "$tmp/in"
    same "$tmp/both" "$tmp/out"
}

test_a_refusal_touches_no_file() {
    echo old >"$tmp/keep"
    run 1 $gen logs --expect-stdout "$tmp/keep" --expect-stderr "$tmp/no/where"
    run 2 $gen logs --expect-stdout "$tmp/keep" --expect-stderr "$tmp/out"
    mentions "$tmp/err" 'is where the stream itself goes'
    run 1 sh -c "$gen logs --expect-stdout '$tmp/keep' >&-"
    mentions "$tmp/err" 'standard output is closed'
    holds "$tmp/keep" 'old\n'
    run 0 sh -c "$gen logs --expect-stdout /dev/null >/dev/null"
}

test_a_path_to_an_open_descriptor_appends_as_it_does() {
    echo old >"$tmp/keep"
    $gen tty --size 1K --expect-stdout /dev/stderr 2>>"$tmp/keep" >"$tmp/in"
    assertEquals "old $(cat "$tmp/in")" "$(sed '1{N;s/\n/ /}' "$tmp/keep")"
}

test_a_failed_write_is_an_error_said_once() {
    for words in --help --version logs 'logs --size 100'; do
        run 1 sh -c "$gen $words >/dev/full"
        mentions "$tmp/err" 'No space left'
        assertEquals "messages for $words" 1 "$(wc -l <"$tmp/err")"
    done
}

# shellcheck source=/dev/null
. shunit2
