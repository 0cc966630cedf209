#!/bin/sh
# Varies one thing at a time. Arguments go to every run, and replace any flag but the one swept.
set -eu
csv=build/results/sweep.csv
timeline=build/results/snowball.csv
log=build/sweep.log
row='%-26s %-10s %9s %9s %9s %10s %6s %5s\n'
rivals=one-read,batched
rm -f $csv $timeline

# Usage: point SCENARIO 'SWEPT FLAGS' OPTION...
# A point that needs more descriptors than this machine allows is left out.
point() {
    scenario=$1 swept=$2
    shift 2
    # shellcheck disable=SC2086 # a list of flags
    if ! build/latency --repeats 3 "$@" $swept --scenario "$scenario" --csv $csv --append >$log 2>&1; then
        cat $log >&2
        grep -q 'raise ulimit -n' $log || exit 1
    fi
    awk -v row="$row" -v title="$scenario ${swept##* }" '/^Medians/ { exit }
        table && NF { printf row, title, $1, $2, $3, $5, $7, $8, $10 }
        $1 == "drain" { table = 1 }' $log
}

# shellcheck disable=SC2059 # the format is this script's own
printf "$row" sweep drain 'p50 ms' 'p99 ms' 'max ms' frames/s MB/s MiB
for scenario in bursts mixed; do
    point $scenario '' --drains idle,capped,$rivals,fair,timed "$@"
done
many=640 most=9000
[ -z "${BRIEF:-}" ] || many=100 most=200 # filling the sockets would take longer than the runs
for count in 8 64 $many $most; do
    for scenario in connections attach-connections; do
        point $scenario "--connections $count" --drains capped,$rivals,timed "$@"
    done
done
point bursts-connections '--connections 64' --drains $rivals,timed --milliseconds 1000 "$@"
point bursts-connections "--connections $most" --drains $rivals,timed --milliseconds 1000 "$@"
for count in $many $most; do
    point mixed-connections "--connections $count" --drains $rivals,timed "$@"
done
for cost in 0 1000 10000; do
    point attach-sink "--sink-ns $cost" --connections 64 --drains capped,$rivals,timed "$@"
done
for workload in tiny bulk empty huge long-lines tty; do
    case $* in *--input*) break ;; esac
    point workload "--workload $workload" --drains greedy,$rivals,timed --milliseconds 200 "$@"
done

# Neighbouring turns differ by less than the machine's noise, so each gets more, shorter runs.
point turn '' --drains greedy,timed-5,timed-10,timed-25,timed-50,timed-100,timed-250,timed-1000 \
    --milliseconds 200 --repeats 7 "$@"
for bytes in 16K 64K 256K 1M; do
    point budget-bytes "--budget-frames 0 --budget-bytes $bytes" --drains fair --milliseconds 200 "$@"
done

for size in 1M 10M 100M; do
    point late-joiner "--late-joiner $size" --drains greedy,timed "$@"
done
point snowball --ramp --timeline $timeline --drains greedy,one-read,timed --milliseconds 1000 "$@"
for time in 250 1000; do
    point back-pressure "--milliseconds $time" --consumer-rate 20M --drains timed --repeats 1 "$@"
    point no-back-pressure "--milliseconds $time" --consumer-rate 20M --no-back-pressure \
        --drains timed --repeats 1 "$@"
done
echo "Wrote $csv and $timeline"
