#!/bin/sh
# unmux-gen.
. tests/common.sh
gen=build/unmux-gen

test_streams_have_the_size_asked_for_and_depend_on_the_seed() {
    for workload in tiny logs bulk empty huge long-lines tty; do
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

# shellcheck source=/dev/null
. shunit2
