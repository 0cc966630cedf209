#!/bin/sh
# Varies one thing at a time. Arguments go to every run, after the sweep's own.
set -eu
csv=build/results/sweep.csv
timeline=build/results/snowball.csv
rm -f $csv $timeline

# Usage: point SCENARIO LABEL OPTION...
point() {
    scenario=$1 label=$2
    shift 2
    build/latency --scenario "$scenario" --csv $csv --append --milliseconds 300 --repeats 3 "$@" \
        >build/sweep.log 2>&1 || { cat build/sweep.log >&2 && exit 1; }
    awk -v title="$scenario $label" '/^Medians/ { exit }
        table && NF { printf "%-24s %-9s %9s %9s %10s %6s %5s\n", title, $1, $2, $3, $7, $8, $10 }
        $1 == "drain" { table = 1 }' build/sweep.log
}

printf '%-24s %-9s %9s %9s %10s %6s %5s\n' sweep drain 'p50 ms' 'p99 ms' frames/s MB/s MiB
for size in 1M 10M 100M; do
    point late-joiner $size --late-joiner $size --drains greedy,fair --milliseconds 600 "$@"
done
point late-joiner 1G --late-joiner 1G --drains greedy,fair --milliseconds 2000 "$@"

# A share is judged over many rounds, and a round of 1,000 connections takes tens of milliseconds.
for count in 1 8 64 640 1000; do
    point connections $count --connections $count --drains capped,one-read,fair \
        --milliseconds $((count > 64 ? 1500 : 500)) "$@"
done
for cost in 0 100 1000 10000; do
    point sink "$cost ns" --sink-ns $cost --drains greedy,one-read,fair "$@"
done
for workload in tiny logs bulk empty huge long-lines tty; do
    point workload $workload --workload $workload --drains greedy,one-read,fair "$@"
done

point budget-default '' --drains fair "$@"
for bytes in 128 1K 4K 16K 64K 256K 1M 0; do
    point budget-bytes $bytes --budget-bytes $bytes --budget-frames 0 --drains fair "$@"
done
for frames in 1 8 32 128 512 2K 8K; do
    point budget-frames $frames --budget-bytes 0 --budget-frames $frames --drains fair "$@"
done
for time in 5 20 50 200 1000; do
    point budget-time "$time us" --budget-us $time --budget-bytes 0 --budget-frames 16 --drains fair "$@"
done

point snowball '' --ramp --timeline $timeline --drains greedy,one-read,fair --milliseconds 2000 "$@"
for time in 250 500 1000; do
    point back-pressure "$time ms" --consumer-rate 20M --drains fair --milliseconds $time "$@"
    point no-back-pressure "$time ms" --consumer-rate 20M --no-back-pressure --drains fair \
        --milliseconds $time "$@"
done
echo "Wrote $csv and $timeline"
