#!/bin/sh
# The report follows from its results. The folders beside this file hold rows of the result files
# that two earlier commits wrote.
# shellcheck disable=SC2016 # backquotes are Markdown's
. tests/common.sh
kept=bench/report/kept
pages='REPORT.md docs/appendix.md README.md'

oneTimeSetUp() {
    build/latency --drains idle --scenario backlog --milliseconds 20 --repeats 1 --csv "$tmp/blank" >/dev/null 2>&1
    enter_a_copy
}

setUp() {
    for path in REPORT.md README.md docs $kept corpus/findings; do
        rm -r "$tmp/tree/$path" && cp -R "$top/$path" "$tmp/tree/$path"
    done
    rm -rf "$tmp/tree/build" && mkdir -p "$tmp/tree/build/results"
}

# Makes the report, and puts its three pages in $tmp/text with each paragraph on one line.
render() {
    run 0 sh bench/report/render.sh
    (cd build/report && for page in $pages; do cat "$page"; done) | tr -s '\n ' ' ' >"$tmp/text"
}

says() {
    grep -qF -e "$1" "$tmp/text" || fail "the report does not say: $1"
}

never_says() {
    ! grep -qF -e "$1" "$tmp/text" || fail "the report says: $1"
}

# Usage: table FILE 'COLUMN=VALUE...'   Makes up a kept latency table. Each line of the input is a
# row's own COLUMN=VALUE. `wait` and `request` stand for all of their percentiles.
table() {
    usual="connections=60 wait=100 request=100 cut_us=0 peak_kib=4096 frames_per_s=1000 cpu_speed=1 $2"
    awk -F, -v usual="$usual" '
        NR == 1 { print; count = split($0, names); next }
        NR == 2 { split($0, blank); next }
        {
            split("", given)
            for (i = split(usual " " $0, pairs, " "); i > 0; i--)
                if (split(pairs[i], pair, "=") && !(pair[1] in given)) given[pair[1]] = pair[2]
            for (i = 1; i <= count; i++) {
                name = names[i]
                if (!(name in given) && name ~ /^(p[0-9]+|max)_us$/) name = "wait"
                if (!(name in given) && name ~ /^request_/) name = "request"
                printf "%s%s", (name in given ? given[name] : blank[i]), (i < count ? "," : "\n")
            }
        }' "$tmp/blank" - >"$kept/$1"
}

# Leaves the sweep as the only latency results.
sweep() {
    table sweep.csv "$1"
    table latency.csv '' </dev/null
    table docker.csv '' </dev/null
}

test_the_pages_and_the_readmes_figures_are_those_of_the_kept_results() {
    run 0 make report-only
    mentions "$tmp/out" 'Wrote REPORT.md'
    for page in $pages; do
        assertEquals "$page is stale: run make report-only" '' "$(diff "$page" "$top/$page")"
    done
    assertEquals '' "$(diff -r $kept "$top/$kept")"
    assertTrue 'REPORT.md is over 150 lines' "[ $(wc -l <REPORT.md) -le 150 ]"
}

test_the_readme_gives_the_maximum_of_every_run_beside_p99() {
    sweep scenario=attach-connections <<END
connections=640 drain=timed p99_us=999 max_us=56789
connections=9000 drain=timed max_us=99999
END
    table latency.csv 'scenario=attach connections=640' <<END
drain=timed p99_us=1234 max_us=5678
drain=capped wait=900000 cut_us=400000
END
    render
    tr '\n' ' ' <README.md >"$tmp/text"
    says 'waits 1.2 ms at p99 and 57 ms at most. Under that greedy loop it is mostly never answered'
}

test_the_cliff_is_where_the_results_put_it() {
    sweep 'scenario=rate sink_ns=5000' <<END
rate=50000 load=0.25 drain=capped
rate=50000 load=0.25 drain=timed
rate=100000 load=0.5 drain=capped wait=5000
rate=100000 load=0.5 drain=timed
rate=400000 load=2 drain=capped wait=9876000 cut_us=500000
rate=400000 load=2 drain=timed
END
    render
    says 'Up to 25% load a greedy loop will do'
    says '`capped` first stalls at 200% load, and `timed` does not stall'
    says 'at 200%, never answered and 0.10 ms'
    never_says 9,876
}

test_a_cut_wait_can_lose_but_never_wins() {
    sweep scenario=connections <<END
connections=1 drain=timed wait=9000
connections=1 drain=fifo wait=2000 cut_us=1000
connections=2 drain=timed wait=9000
connections=2 drain=batched wait=200
connections=3 drain=timed wait=2000 cut_us=1000
connections=3 drain=one-read wait=3000
END
    render
    says '| C, p99 | 2 of 3 | 3 backlogs: never answered against 3.0 ms (`one-read`) |'
    says '| C | 2 backlogs | p50 9.0 against 0.20 ms (`batched`)'
    says '| C, memory | 0 of 3 | |'
}

# Usage: daemon GREEDYS_REAL_ROW
daemon() {
    table docker.csv 'scenario=backlog-live sink_ns=5000 rate=50000 load=0.25' <<END
drain=greedy source=dockerd rate=0 load=0 $1
drain=timed source=dockerd rate=0 load=0
drain=greedy
drain=timed
END
    render
}

test_whether_the_simulation_agrees_follows_from_the_results() {
    daemon wait=9000
    says 'stalls in 0 of these 1 cases. The simulation agrees in each.'
    daemon wait=11000
    says 'agrees in 0. On live logs at 25% load, the rates do not explain it'
    daemon 'wait=11000 frames_per_s=3000'
    says 'the daemon gave 3,000 lines a second, and the simulation 1,000'
}

test_the_spread_of_the_repeats_is_the_real_one() {
    printf 'scenario=speed-%s cpu_speed=%s\n' 1 0.95 2 0.91 | sweep drain=timed
    render
    says 'unmux keeps 91% to 95%'
    says 'They lie within 4.0 points'
    printf 'scenario=speed-%s cpu_speed=%s\n' 1 0.95 2 0.7 | sweep drain=timed
    render
    says 'They spread over 25.0 points'
}

# Usage: fifo ITS_ROW VERDICT
fifo() {
    printf 'drain=timed\ndrain=fifo %s\n' "$1" | sweep 'scenario=rate rate=50000 load=0.25'
    render
    says "$2"
}

test_whether_a_fifo_is_enough_follows_from_the_results() {
    fifo wait=1000 "enough for both. In the picture's case it is enough for both up to 25% load"
    fifo wait=5000 'enough if only requests must stay quick'
    fifo 'wait=5000 request=5000' 'the queue mostly buys a shorter wait for both'
}

test_campaigns_are_added_and_counted_once_and_todays_are_told_apart() {
    head=engine,target,sanitizer,seconds,executions,edges,corpus,findings
    echo $head >$kept/fuzz-afl.csv
    printf '%s\n' $head libfuzzer,drain,address,1,50000,1,1,1 >$kept/fuzz-libfuzzer.csv
    head=$head,date,lines_percent,branches_percent
    today=$(sh fuzz/campaign/kernel-id.sh)
    printf '%s\n' $head afl,time,address,1,20,1,1,0,a,9,9 >one.csv
    printf '%s\n' $head,bytes,kernel afl,time,address,1,20,1,1,0,a,9,9,, afl,adapter,address,1,4000,1,1,1,b,,,1, \
        "libfuzzer,queue,memory,1,3,1,1,0,c,9,9,2000000,$today" "afl,pump,address,1,100,1,1,0,d,9,9,5000000,$today" \
        afl,pump,address,1,600,1,1,0,e,9,9,9000000,0123456789ab >two.csv
    run 0 sh bench/report/keep-fuzz.sh one.csv
    run 0 sh bench/report/keep-fuzz.sh two.csv one.csv
    render
    says '50,723 runs'
    says "103 were on today's code, 3 of them on the queue; they decoded 7 MB, and 0 failed"
    run 1 sh bench/report/keep-fuzz.sh Makefile
    mentions "$tmp/err" 'not a table of campaigns'
}

test_findings_are_counted_from_the_ledger_and_mutants_from_their_verdicts() {
    printf '%s\n' date,target,commit,input,cause,test,summary a,b,c,d,check,e,f a,b,c,d,kernel,,f \
        >corpus/findings/ledger.csv
    printf 'file,verdict\na,killed\na,caught\na,survived\na,equivalent\na,invalid\n' >build/results/fuzz-generated.csv
    run 0 sh bench/report/keep-fuzz.sh
    render
    says '2 findings: 1 in the library and 1 in a check. Still open: 1.'
    says 'Of 3 mechanical changes to it, they catch 33.3%, and with the tests 66.6%; 1 more'
}

# Usage: opens COMMIT TEXT...
opens() {
    stored=$top/tests/report/$1
    shift
    rm $kept/fuzz-* $kept/proof.csv
    for name in peers.csv behaviour.csv throughput.json; do # both commits wrote these alike
        cp "$top/tests/report/621252c/$name" build/results
    done
    cp "$stored"/* build/results
    cp "$stored"/fuzz-* "$stored/proof.csv" $kept
    render
    for text; do says "$text"; done
    mentions "$tmp/err" 'So this report stays in build/report'
    for page in $pages; do same "$page" "$top/$page"; done
    run 0 sh bench/report/keep-fuzz.sh "$stored/fuzz-afl.csv"
    assertEquals "$(wc -l <"$stored/fuzz-afl.csv")" "$(wc -l <$kept/fuzz-afl.csv)"
}

test_the_results_of_39a20b1_open_and_replace_nothing() {
    opens 39a20b1 '| `greedy` | never answered |' '| `fair` | 10 / never / never |' \
        '| docker-modem-1.0.9 | 1 | 29 / 78 / 79 |' '14,871,693 runs'
}

test_the_results_of_621252c_open_and_replace_nothing() {
    opens 621252c '| `timed` | 0.044 / 0.15 / 7.4 |' '| `capped` | never answered |' '| unmux | 5 | 1.0 / 17 / 40 |' \
        '| `logs/65536/fresh` | 44.5 | 32.9 | 28.5 |' '| `pull` over `walk` | (unmeasured) | 0.87 |' \
        '| unmux | 2,927 | 4,758 | 5,698 |' '323 of 323 goals'
}

test_a_missing_result_is_named() {
    cp "$top"/tests/report/621252c/* build/results
    rm build/results/peers.csv
    run 2 make report-only
    mentions "$tmp/err" 'peers.csv is missing'
}

# shellcheck source=/dev/null
. shunit2
