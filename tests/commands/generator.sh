#!/bin/sh
# unmux-gen.
. tests/common.sh
gen=build/unmux-gen

test_streams_have_the_size_asked_for_and_depend_on_the_seed() {
    for workload in tiny logs bulk empty huge long-lines tty stamped; do
        $gen $workload --size 200K >"$tmp/a"
        assertEquals 204800 "$(wc -c <"$tmp/a")"
        run 0 $gen $workload --size 200K
        same "$tmp/out" "$tmp/a"
        assertNotEquals "$(cksum <"$tmp/a")" "$($gen $workload --size 200K --seed 2 | cksum)"
    done
}

test_logs_have_a_median_of_90_bytes_and_a_tenth_on_stderr() {
    $gen logs --size 4M | build/unmux --list | sort -nk3 >"$tmp/list"
    assertEquals '1 1' "$(awk '{ size[NR] = $3; err += $2 == 2 } END { m = size[int(NR / 2)]
        print (m >= 88 && m <= 92), (err > NR * 0.09 && err < NR * 0.11) }' "$tmp/list")"
}

test_long_lines_are_cut_and_timestamped_as_by_dockerd() {
    $gen long-lines >"$tmp/in"
    assertEquals 16415 "$(build/unmux --list "$tmp/in" | sed '$d' | cut -f3 | sort -n | tail -1)"
    run 0 build/unmux --timestamps --stderr - "$tmp/in"
    assertEquals "$(wc -l <"$tmp/out")" "$(grep -o 2026-01-01T "$tmp/out" | wc -l)"
}

test_each_stamped_line_is_one_frame_with_dockerds_timestamp() {
    $gen stamped --expect-stdout "$tmp/both" --expect-stderr "$tmp/both" >"$tmp/in"
    assertEquals "$(build/unmux --list "$tmp/in" | wc -l)" \
        "$(grep -cE '^2026-01-01T00:00:00\.[0-9]{9}Z ' "$tmp/both")"
}

test_the_seed_chooses_the_damage() {
    seed=0
    for fault in 'unknown stream' padding 'truncated in a header' '(8 more' '(4294967287 more'; do
        $gen damaged --size 1K --seed $seed | build/unmux >/dev/null 2>"$tmp/err"
        mentions "$tmp/err" "$fault"
        seed=$((seed + 1))
    done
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
