#!/bin/sh
# The benchmarks check their own output, so a brief run tests them. Nothing here asserts a time.
. tests/common.sh

latency() {
    "$top/build/latency" --milliseconds 30 --repeats 1 "$@"
}

test_a_capture_can_be_replayed_and_a_cut_one_is_named() {
    for name in exec-interleaved logs-tty-colour follow-cut-payload; do
        run 0 latency --input "$captures/d20-$name.bin" --drains greedy,fair --csv "$tmp/csv"
        mentions "$tmp/csv" backlog,fair,64
    done
    mentions "$tmp/err" 'is cut short'
}

test_bad_flags_and_bad_input_are_named() {
    run 2 latency --connections many
    mentions "$tmp/err" '--connections takes a number'
    run 2 latency --drains fair,unfair
    mentions "$tmp/err" "no drain is named 'unfair'"
    printf '\1\0\0\0\0\0\0\1a\11' >"$tmp/bad"
    run 1 latency --input "$tmp/bad"
    mentions "$tmp/err" 'unknown stream in a header at offset 9'
}

test_too_few_descriptors_are_named() {
    run 1 sh -c 'ulimit -n 64 && build/latency'
    mentions "$tmp/err" 'raise ulimit -n'
}

test_throughput_takes_google_benchmarks_own_flags() {
    run 0 build/throughput --benchmark_filter=^split/logs/4096 --benchmark_min_time=0.001 \
        --benchmark_format=json
    mentions "$tmp/out" bytes_per_second
}

test_every_benchmark_runs_and_the_report_is_remade_from_it() {
    enter_a_copy
    run 0 make -j2 report BRIEF=1
    assertEquals "$(ls docs/plots)" "$(ls build/report/plots)"
    assertEquals "$(grep '^#' REPORT.md)" "$(grep '^#' build/report/REPORT.md)"
    same REPORT.md "$top/REPORT.md"
    mentions build/results/behaviour.csv 'cut stream,unmux,right; error'

    sed -i /,fair,/d build/results/latency.csv
    run 2 make report-only
    mentions "$tmp/err" 'no result for'
}

# shellcheck source=/dev/null
. shunit2
