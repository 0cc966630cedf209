#!/bin/sh
# Varies one thing at a time. Arguments go to every run, and replace any flag but the one swept.
set -eu
csv=build/results/sweep.csv
timeline=build/results/snowball.csv
log=build/sweep.log
row='%-26s %-10s %8s %8s %8s %8s %10s %6s %6s\n'
drains=one-read,batched,fifo,timed
rm -f $csv $timeline

# Usage: point SCENARIO 'SWEPT FLAGS' OPTION...
# A point that needs more descriptors than this machine allows is left out, and so is one whose
# load the arguments set a second time.
point() {
    scenario=$1 swept=$2
    shift 2
    # shellcheck disable=SC2086 # a list of flags
    if ! build/latency --repeats 3 --drains $drains "$@" $swept --scenario "$scenario" --csv $csv --append >$log 2>&1; then
        cat $log >&2
        grep -q 'raise ulimit -n\|each set the load' $log || exit 1
    fi
    awk -v row="$row" -v title="$scenario ${swept##* }" '/^Medians/ { table = 0 }
        table && NF { printf row, title, $1, $2, $3, $4, $5, $6, $7, $9 }
        $1 == "drain" { table = 1 }
        title ~ /^speed/ && /same CPU/' $log
}

# shellcheck disable=SC2059 # the format is this script's own
printf "$row" sweep drain 'p50 ms' 'p99 ms' 'max ms' request frames/s MB/s MiB
for rate in 20000 50000 100000 130000 160000 200000 400000; do
    point rate "--rate $rate" --connections 60 --sink-ns 5000 --drains greedy,capped,$drains "$@"
done

# A machine's speed drifts within a second, so a close ratio needs many short pairs of runs.
for repeat in 1 2 3 4 5; do
    point speed-$repeat '' --drains greedy,timed --milliseconds 50 --repeats 25 "$@"
done
point turn '' --drains greedy,timed-10,timed-25,timed-50,timed-250,timed-1000 --milliseconds 50 --repeats 15 "$@"

many=640 most=9000
[ -z "${BRIEF:-}" ] || many=100 most=200 # filling the sockets would take longer than the runs
point connections '--connections 8' "$@"
point connections "--connections $most" --drains one-read,fifo,timed --milliseconds 2000 "$@"
point attach-connections "--connections $many" --drains one-read,timed --repeats 9 "$@"
point attach-connections "--connections $most" --drains one-read,fifo,timed "$@"
point bursts-connections "--connections $most" --drains one-read,timed --milliseconds 1000 "$@"
for frames in 40 1000 10000; do
    point message-frames "--probe-frames $frames" --connections $many --drains one-read,fifo,timed "$@"
done
for scenario in bursts mixed change output; do
    point $scenario '' --milliseconds 1000 "$@"
done
for cost in 0 10000; do
    point attach-sink "--sink-ns $cost" --connections 64 --milliseconds 400 "$@"
done
case $* in
*--input*) ;; # a capture takes the workloads' place
*)
    for workload in tiny bulk huge tty; do
        point workload "--workload $workload" --milliseconds 200 "$@"
    done
    # Such large frames are decoded faster than they are sent, so the backlogs keep running dry.
    point message-frames '--workload bulk' --connections $many --drains one-read,timed "$@"
    ;;
esac

point late-joiner '--late-joiner 100M' --drains greedy,timed "$@"
point snowball --ramp --timeline $timeline --drains greedy,one-read,timed --milliseconds 1000 --repeats 1 "$@"
point back-pressure '' --consumer-rate 20M --drains timed --repeats 1 "$@"
point no-back-pressure '' --consumer-rate 20M --no-back-pressure --drains timed --repeats 1 "$@"
echo "Wrote $csv and $timeline"
