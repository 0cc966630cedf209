#!/bin/sh
# Varies one thing at a time. Arguments go to every run, and replace any flag but the one swept.
set -eu
csv=build/results/sweep.csv
timeline=build/results/snowball.csv
rm -f $csv $timeline

# Usage: point SCENARIO 'SWEPT FLAGS' OPTION...
point() {
    scenario=$1 swept=$2
    shift 2
    # shellcheck disable=SC2086 # a list of flags
    build/latency --milliseconds 300 --repeats 3 "$@" $swept --scenario "$scenario" --csv $csv --append \
        >build/sweep.log 2>&1 || { cat build/sweep.log >&2 && exit 1; }
    awk -v title="$scenario ${swept##* }" '/^Medians/ { exit }
        table && NF { printf "%-24s %-9s %9s %9s %10s %6s %5s\n", title, $1, $2, $3, $7, $8, $10 }
        $1 == "drain" { table = 1 }' build/sweep.log
}

printf '%-24s %-9s %9s %9s %10s %6s %5s\n' sweep drain 'p50 ms' 'p99 ms' frames/s MB/s MiB
for size in 1M 10M 100M; do
    point late-joiner "--late-joiner $size" --drains greedy,fair --milliseconds 600 "$@"
done
point late-joiner '--late-joiner 1G' --drains greedy,fair --milliseconds 2000 "$@"

# A share is judged over many rounds, and a round of 1,000 connections takes half a second.
for count in 1 8 64 640 1000; do
    point connections "--connections $count" --drains capped,one-read,fair \
        --milliseconds $((500 + 6 * count)) "$@"
done
for cost in 0 100 1000 10000; do
    point sink "--sink-ns $cost" --drains greedy,one-read,fair "$@"
done
for workload in tiny logs bulk empty huge long-lines tty; do
    case $* in *--input*) break ;; esac
    point workload "--workload $workload" --drains greedy,one-read,fair "$@"
done

# Neighbouring budgets differ by less than the machine's noise, so each gets more, shorter runs.
budget() {
    scenario=budget-$1 swept=$2
    shift 2
    point "$scenario" "$swept" --drains fair --milliseconds 100 --repeats 9 "$@"
}
budget default '' "$@"
for bytes in 128 1K 4K 16K 64K 256K 1M 0; do
    budget bytes "--budget-frames 0 --budget-bytes $bytes" "$@"
done
for frames in 1 8 32 128 512 2K 8K; do
    budget frames "--budget-bytes 0 --budget-frames $frames" "$@"
done
for time in 20 50 200 1000; do
    budget time "--budget-bytes 0 --budget-frames 64 --budget-us $time" "$@"
done

point snowball --ramp --timeline $timeline --drains greedy,one-read,fair --milliseconds 2000 "$@"
for time in 250 500 1000; do
    point back-pressure "--milliseconds $time" --consumer-rate 20M --drains fair "$@"
    point no-back-pressure "--milliseconds $time" --consumer-rate 20M --no-back-pressure --drains fair "$@"
done
echo "Wrote $csv and $timeline"
