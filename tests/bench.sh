#!/bin/sh
# The benchmarks check their own output, so a brief run tests them. Nothing here asserts a time.
. tests/common.sh

test_the_latency_comparison_and_its_answers() {
    run 0 /usr/bin/python3 -B tests/bench/latency.py
    run 0 env PYTHONPATH=bench/latency /usr/bin/python3 -B tests/bench/answers.py
}

test_without_root_the_comparison_on_a_daemon_says_why_and_fails() {
    printf '#!/bin/sh\necho 1000\n' >"$tmp/id" && chmod +x "$tmp/id"
    run 2 env PATH="$tmp:$PATH" make latency-docker
    mentions "$tmp/err" 'dockerd needs root'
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
