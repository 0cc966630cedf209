#!/bin/sh
# The benchmarks check their own output, so a brief run tests them. Nothing here asserts a time.
. tests/common.sh

latency() {
    "$top/build/latency" --milliseconds 30 --repeats 1 "$@"
}

# Usage: column NAME DRAIN   Prints that cell of $tmp/csv.
column() {
    awk -F, -v name="$1" -v drain="$2" 'NR == 1 { while ($++n != name && n <= NF) continue }
        $2 == drain { print $n }' "$tmp/csv"
}

# Usage: within LOW NUMBER HIGH
within() {
    assertTrue "$2 is not from $1 to $3" "awk 'BEGIN { exit !($1 <= $2 && $2 <= $3) }'"
}

test_a_capture_can_be_replayed_and_a_cut_one_is_named() {
    for name in exec-interleaved logs-tty-colour follow-cut-payload; do
        run 0 latency --input "$captures/d20-$name.bin" --drains greedy,fair,timed \
            --scenario backlog,attach --connections 8 --csv "$tmp/csv"
        mentions "$tmp/csv" backlog,fair,8
        mentions "$tmp/csv" attach,timed,8
    done
    mentions "$tmp/err" 'is cut short'
}

test_a_scenario_has_its_own_defaults_and_any_other_name_is_a_label() {
    run 0 latency --scenario mine,attach-mine,message,bursts,mixed,change,output --drains timed-20 --csv "$tmp/csv"
    assertEquals '64 640 640 640 64 64 50' "$(column connections timed-20 | xargs)"
    assertEquals '100 100 100 1000 100 50 100' "$(column sink_ns timed-20 | xargs)"
    assertEquals '1 1 1000 1 1 1 1' "$(column probe_frames timed-20 | xargs)"
    assertEquals 20 "$(column turn_us timed-20 | uniq)"
}

test_a_burst_is_all_that_is_sent() {
    run 0 latency --scenario bursts --connections 1 --milliseconds 400 --drains greedy --csv "$tmp/csv"
    assertTrue "[ $(column bytes_per_s greedy) -le $((65536 * 1000 / 400)) ]"
}

# The bounds are wide, since on a busy machine the warm-up's frames may be drained late.
test_no_more_than_the_rate_is_sent() {
    printf '\1\0\0\0\0\0\0\2a\n' >"$tmp/line"
    run 0 latency --input "$tmp/line" --rate 2000 --sink-ns 5000 --connections 2 --milliseconds 400 \
        --drains greedy --csv "$tmp/csv"
    within 1 "$(column frames_per_s greedy)" 4000
    assertEquals 0.01 "$(column load greedy)"
    mentions "$tmp/out" '2000 lines a second at 5 us a line need 1% of the loop'
}

test_a_drain_that_cannot_keep_up_is_never_advised() {
    run 0 latency --rate 100000 --sink-ns 1000000 --connections 2 --drains greedy,fifo,timed --target-us 50M
    mentions "$tmp/out" 'none keeps up'
}

# Its frames cost 20 ms together, and the first alone would have cost 0.2.
test_a_message_is_timed_to_its_last_frame() {
    run 0 latency --probe-frames 100 --sink-ns 200000 --milliseconds 200 --drains idle --csv "$tmp/csv"
    within 5000 "$(column p50_us idle)" 1e9
}

# It holds 1 MiB, and takes as much in a second.
test_a_slow_output_holds_every_drain_back() {
    run 0 latency --scenario output --milliseconds 200 --drains one-read,batched,pool,fifo,fair,timed --csv "$tmp/csv"
    for drain in one-read batched pool fifo fair timed; do
        within 0 "$(column bytes_per_s $drain)" 2e7
    done
}

test_a_ratio_is_to_the_first_loaded_drain_and_lies_in_its_interval() {
    run 0 latency --drains idle,one-read,timer --connections 2 --repeats 9 --csv "$tmp/csv"
    assertEquals one-read "$(column baseline timer)"
    assertEquals 1 "$(column cpu_speed one-read)"
    within "$(column speed_low timer)" "$(column speed timer)" "$(column speed_high timer)"
    within 0 "$(column speed timer)" 0.5
}

# A frame costs 10 ms, and a read holds hundreds, so greedy cannot finish one within the run.
test_a_wait_that_the_run_cut_short_is_never_answered_and_enters_no_ratio() {
    run 0 latency --scenario attach --connections 1 --sink-ns 10000000 --probe-us 200 --drains capped,timed \
        --target-us 1 --csv "$tmp/csv"
    assertTrue "grep -q '^capped *never *never *never *never' $tmp/out"
    assertFalse "grep -q 'p99 is' $tmp/out"
    assertNotEquals 0 "$(column cut_us capped)"
    run 0 latency --scenario attach --connections 1 --sink-ns 10000000 --probe-us 200 --drains greedy --target-us 50M
    mentions "$tmp/out" 'no drain here will do'
}

test_without_a_daemon_the_comparison_says_why_and_fails() {
    run 1 latency --docker "$tmp/absent" --containers a --drains timed
    mentions "$tmp/err" 'absent: No such file'
    printf '#!/bin/sh\necho 1000\n' >"$tmp/id" && chmod +x "$tmp/id"
    run 2 env PATH="$tmp:$PATH" make latency-docker
    mentions "$tmp/err" 'dockerd needs root'
}

test_bad_flags_and_bad_input_are_named() {
    run 2 latency --connections many
    mentions "$tmp/err" '--connections takes a number'
    run 2 latency --drains fair,unfair
    mentions "$tmp/err" "no drain is named 'unfair'"
    run 2 latency --drains timed-0
    run 2 latency --scenario bursts --ramp
    run 2 latency --rate 1000 --late-joiner 1M
    run 1 sh -c 'build/latency --help >/dev/full'
    printf '\1\0\0\0\0\0\0\1a\11' >"$tmp/bad"
    run 1 latency --input "$tmp/bad"
    mentions "$tmp/err" 'unknown stream in a header at offset 9'
}

test_too_few_descriptors_are_named_and_the_rest_goes_on() {
    run 1 sh -c 'ulimit -n 64 && build/latency'
    mentions "$tmp/err" 'raise ulimit -n'
    run 0 sh -c 'ulimit -n 1024 && build/latency --scenario attach,backlog --drains timed --milliseconds 30 --repeats 1'
    mentions "$tmp/err" 'skipping attach'
    mentions "$tmp/out" 'backlog:'
}

test_throughput_takes_google_benchmarks_own_flags() {
    run 0 build/throughput --benchmark_filter=^split/logs/4096 --benchmark_min_time=0.001 \
        --benchmark_format=json
    mentions "$tmp/out" bytes_per_second
}

# The daemon's sections need root, and may come from the kept results or be missing.
test_every_benchmark_runs_and_a_brief_report_replaces_nothing() {
    enter_a_copy
    run 0 make -j2 report BRIEF=1
    cd build/report || return
    assertEquals '' "$(sed -E '/^## (A real daemon|Fuzzing)/,/^## /d' REPORT.md README.md | grep -F 'not measured')"
    assertEquals '' "$(grep 'no valid points' "$tmp/err")"
    assertEquals "$(grep -ho '[a-z]*[.]svg' REPORT.md docs/appendix.md | sort)" "$(ls docs/plots)"
    cd ../..
    mentions build/results/behaviour.csv 'cut stream,unmux,right; error'
    for path in REPORT.md README.md docs bench/report/results; do
        assertEquals '' "$(diff -r $path "$top/$path")"
    done
}

# shellcheck source=/dev/null
. shunit2
