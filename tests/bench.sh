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

# Usage: set_cell SCENARIO DRAIN COLUMN VALUE   Changes build/results/latency.csv.
set_cell() {
    awk -F, -v OFS=, -v row="$1,$2" -v name="$3" -v value="$4" '
        NR == 1 { while ($++n != name && n <= NF) continue }
        $1 "," $2 == row { $n = value } 1' build/results/latency.csv >"$tmp/csv"
    cp "$tmp/csv" build/results/latency.csv
}

enter_a_fresh_copy() {
    cd "$top" && rm -rf "$tmp/tree" && enter_a_copy
}

test_the_kept_results_make_the_report_on_a_fresh_clone() {
    enter_a_fresh_copy
    run 0 make report-only
    mentions "$tmp/out" 'Wrote REPORT.md'
    assertEquals 'REPORT.md is stale: run make report-only' '' "$(diff -w REPORT.md "$top/REPORT.md")"
}

test_campaigns_that_ran_in_pieces_are_kept_together_and_counted_once() {
    enter_a_fresh_copy
    head=engine,target,sanitizer,seconds,executions,edges,corpus,findings,date,lines_percent
    printf '%s\n' $head libfuzzer,pump,address,1,100,1,1,0,a,9 afl,time,address,1,20,1,1,0,b,9 >one.csv
    printf '%s\n' $head afl,time,address,1,20,1,1,0,b,9 afl,adapter,address,1,4000,1,1,1,c,9 \
        libfuzzer,pump,memory,1,3,1,1,0,d,9 >two.csv
    run 0 sh bench/report/keep-fuzz.sh one.csv two.csv
    assertEquals '20 100 3' "$(cut -d, -f5 bench/report/kept/fuzz-afl.csv bench/report/kept/fuzz-libfuzzer.csv |
        grep -v executions | xargs)"
    run 1 sh bench/report/keep-fuzz.sh Makefile
    mentions "$tmp/err" 'not a table of campaigns'
}

# The tests from here on share one copy, and the results of its brief run.
test_every_benchmark_runs_and_a_brief_report_replaces_nothing() {
    enter_a_fresh_copy
    run 0 make -j2 report BRIEF=1
    assertEquals '' "$(sed '/^## Fuzzing/q' build/report/REPORT.md | grep -F '(not measured)')"
    assertEquals '' "$(grep 'no valid points' "$tmp/err")"
    assertEquals "$(grep -o '[a-z]*[.]svg' build/report/REPORT.md | sort)" "$(ls build/report/plots)"
    same REPORT.md "$top/REPORT.md"
    mentions build/results/behaviour.csv 'cut stream,unmux,right; error'
    assertEquals '' "$(diff -r bench/report/kept "$top/bench/report/kept")"
}

test_the_report_names_a_rival_that_wins_and_marks_lower_bounds() {
    set_cell attach batched max_us 1
    set_cell attach batched cut_us 0
    set_cell attach capped cut_us 1
    set_cell attach timed cut_us 0
    run 0 make report-only
    assertTrue "grep -q '^| .attach.: 640 .*max 0.001 (' build/report/REPORT.md"
    assertTrue "grep -q 'p99 of at least .* which is at least' build/report/REPORT.md"

    set_cell attach batched cut_us 1
    run 0 make report-only
    assertFalse "grep -q 'max ≥ 0.001 (' build/report/REPORT.md"
}

test_the_report_counts_generated_mutants() {
    printf 'verdict\nkilled\nkilled\nsurvived\nequivalent\ninvalid\n' >build/results/fuzz-generated.csv
    run 0 sh bench/report/keep-fuzz.sh
    run 0 make report-only
    mentions build/report/REPORT.md 'Of 4 mechanical changes to the kernel that compile, 1 are listed'
    mentions build/report/REPORT.md 'kill 2 of the other 3 (66.6%)'
    mentions "$tmp/out" 'Brief runs measure nothing'
}

# Usage: age FILE COLUMNS   Leaves the columns and rows that the first release wrote.
age() {
    cut -d, -f1-"$2" "build/results/$1" | grep -vE 'timed|batched|^(attach|bursts|mixed|turn|costly)' >"$tmp/csv"
    cp "$tmp/csv" "build/results/$1"
}

test_results_of_an_earlier_release_open_and_replace_nothing() {
    age latency.csv 33 && age sweep.csv 33 && age snowball.csv 7 && age node.csv 9
    rm build/results/conform.csv bench/report/kept/fuzz-generated.csv
    sed -i /^brief/d build/results/machine.csv
    run 0 make report-only
    mentions "$tmp/err" 'The results lack those figures'
    assertTrue "grep -q '^| .fair. *| [0-9≥]' build/report/REPORT.md"
    same REPORT.md "$top/REPORT.md"

    rm build/results/peers.csv
    run 2 make report-only
    mentions "$tmp/err" 'peers.csv is missing'
}

# shellcheck source=/dev/null
. shunit2
