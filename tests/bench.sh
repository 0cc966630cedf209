#!/bin/sh
# The benchmarks check their own output, so a brief run tests them. Nothing here asserts a time.
. tests/common.sh

latency() {
    "$top/build/latency" --milliseconds 30 --repeats 1 "$@"
}

# Usage: column NAME STRATEGY   Prints that cell of $tmp/csv.
column() {
    awk -F, -v name="$1" -v strategy="$2" 'NR == 1 { while ($++n != name && n <= NF) continue }
        $2 == strategy { print $n }' "$tmp/csv"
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
    mentions "$tmp/out" 'at 5 us a line; 2000 lines a second (1% load)'
}

test_a_strategy_that_cannot_keep_up_is_never_advised() {
    run 0 latency --rate 100000 --sink-ns 1000000 --connections 2 --drains greedy,fifo,timed --target-us 50M
    mentions "$tmp/out" 'One loop cannot keep up'
}

# The lines need ten loops, so at most a tenth can be delivered, and the rest wait for long.
test_the_busy_lines_share_and_lateness_stand_beside_the_quiet_wait() {
    run 0 latency --rate 10000 --sink-ns 1000000 --connections 2 --milliseconds 200 \
        --drains idle,greedy,timed --csv "$tmp/csv"
    for strategy in greedy timed; do
        within 0 "$(column delivered $strategy)" 0.5
        within 50000 "$(column busy_p99_us $strategy)" 1e9
    done
    assertEquals '' "$(column delivered idle)$(column busy_p99_us idle)"
    assertTrue "grep -Eq 'p99 +delivered +late' $tmp/out"
    assertTrue "grep -Eq '^unmux( +[>0-9.]+){4} +[0-9.]+% +[>0-9.]+ ' $tmp/out"
}

test_full_sockets_have_a_lateness_but_nothing_counts_as_offered() {
    run 0 latency --connections 2 --drains one-read,unmux --csv "$tmp/csv"
    assertEquals '' "$(column delivered timed)"
    within 0.001 "$(column busy_p99_us timed)" 1e9
    mentions "$tmp/out" 'of one-read'
}

test_the_advice_follows_from_the_figures() {
    run 0 "${CC:-cc}" -D_GNU_SOURCE -I. -Ikernel -o "$tmp/advice" tests/bench/advice.c \
        bench/latency/advice.c -lcmocka -lm
    run 0 "$tmp/advice"
}

# The loop and the feeder must share one core, so the feeder is kept from it for much of the time.
test_time_that_is_taken_from_a_core_is_measured() {
    core=$(taskset -cp $$ | sed 's/.*[ ,-]//')
    run 0 taskset -c "$core" build/latency --connections 2 --sink-ns 100000 --milliseconds 200 \
        --repeats 1 --drains greedy --csv "$tmp/csv"
    within 2 "$(column stolen_percent greedy)" 100
}

test_a_load_of_ones_own_gets_one_table_one_answer_and_a_picture() {
    mkdir -p "$tmp/own/build/results" && ln -s "$top/build/latency" "$tmp/own/build"
    run 0 env -C "$tmp/own" /usr/bin/python3 -B "$top/bench/latency/compare.py" --repeats 1 \
        --milliseconds 30 --input "$captures/d20-exec-interleaved.bin" --rate 50000 --sink-ns 5000
    assertEquals 1 "$(grep -c '^strategy ' "$tmp/out")"
    assertEquals 1 "$(grep -c '^Answer' "$tmp/out")"
    assertEquals '' "$(grep -w 'timed\|fair\|1000 lines' "$tmp/out")"
    assertEquals 'Picture: build/results/latency.svg' "$(tail -n 1 "$tmp/out")"
    mentions "$tmp/own/build/results/latency.svg" unmux
}

# Usage: summarise STOLEN_PERCENT
summarise() {
    printf '%s\n' scenario,drain,connections,rate,load,p99_us,cut_us,delivered,busy_p99_us,busy_cut_us,stolen_percent \
        "steady,greedy,60,150000,0.75,45000,0,0.975,50000,0,$1" \
        "steady,timed,60,150000,0.75,90,0,0.79,300000,250000,$1" |
        PYTHONPATH=bench/latency /usr/bin/python3 -B -c 'import compare, csv, sys
print(*compare.summary([compare.Row(cells) for cells in csv.DictReader(sys.stdin)]))'
}

test_the_summary_says_who_pays_unless_the_machine_was_noisy() {
    run 0 summarise 0
    mentions "$tmp/out" '45 ms with greedy and 0.09 ms with unmux'
    mentions "$tmp/out" 'deliver 98% and 79% of the busy lines, 50 ms and over 300 ms late'
    run 0 summarise 40
    holds "$tmp/out" 'This machine is too noisy to judge: other programs took 40%% of a core. Stop them, and run this again.\n'
}

test_a_capture_that_was_saved_wrongly_is_refused() {
    for preamble in 'HTTP/1.1 200 OK\r\n\r\n' 'a\r\n' '\357\273\277'; do
        # shellcheck disable=SC2059 # the format is the test's own
        printf "$preamble"'\1\0\0\0\0\0\0\2a\n' >"$tmp/saved"
        run 1 latency --input "$tmp/saved"
        mentions "$tmp/err" 'no -i or --raw'
    done
    run 1 latency --input "$captures/d20-error-404.bin"
    mentions "$tmp/err" "the daemon's error message"
    printf 'one\rtwo\r' >"$tmp/saved"
    run 1 latency --input "$tmp/saved"
    mentions "$tmp/err" 'no newline'
}

# Its frames cost 20 ms together, and the first alone would have cost 0.2.
test_a_message_is_timed_to_its_last_frame() {
    run 0 latency --probe-frames 100 --sink-ns 200000 --milliseconds 200 --drains idle --csv "$tmp/csv"
    within 5000 "$(column p50_us idle)" 1e9
}

# It holds 1 MiB, and takes as much in a second.
test_a_slow_output_holds_every_strategy_back() {
    run 0 latency --scenario output --milliseconds 200 --drains one-read,batched,pool,fifo,fair,timed --csv "$tmp/csv"
    for strategy in one-read batched pool fifo fair timed; do
        within 0 "$(column bytes_per_s $strategy)" 2e7
    done
}

test_a_ratio_is_to_the_first_loaded_strategy_and_lies_in_its_interval() {
    run 0 latency --drains idle,one-read,timer --connections 2 --repeats 9 --csv "$tmp/csv"
    assertEquals one-read "$(column baseline timer)"
    assertEquals 1 "$(column cpu_speed one-read)"
    within "$(column speed_low timer)" "$(column speed timer)" "$(column speed_high timer)"
    within 0 "$(column speed timer)" 0.5
}

# A frame costs 10 ms, and a read holds hundreds, so greedy cannot finish one within the run.
test_a_wait_that_the_run_cut_short_is_shown_as_a_lower_bound() {
    run 0 latency --scenario attach --connections 1 --sink-ns 10000000 --probe-us 200 --drains capped,timed \
        --target-us 1 --csv "$tmp/csv"
    assertTrue "grep -Eq '^capped( +>[0-9]+){4}' $tmp/out"
    assertNotEquals 0 "$(column cut_us capped)"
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
    mentions "$tmp/err" "no strategy is named 'unfair'"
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
