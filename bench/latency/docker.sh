#!/bin/sh
# The drains against a real daemon, and against the feeder at the rate that the daemon gave.
# Run it through bench/daemons/dockerd.sh. Arguments go to every run.
: "${DAEMON_PIDFILE:?run this through bench/daemons/dockerd.sh}"
set -eu
csv=build/results/docker.csv
log=build/docker.log
line='2026-01-01T00:00:00Z INFO GET /api/items/42 status=200 bytes=1234 took=3ms peer=10.0.0.7'
capture=build/docker-line.bin
socket=${DOCKER_HOST#unix://}
connections=60 containers=12
[ -z "${BRIEF:-}" ] || containers=4
rm -f $csv build/results/docker-machine.csv # which marks the results as whole

# The first core is the loop's. Where there are few, a daemon on it would cause the waits itself.
cores=$(taskset -cp $$ | sed 's/.* //' | tr , '\n' | awk -F- '{ for (i = $1; i <= $NF; i++) print i }')
spare=$(echo "$cores" | sed '$!{1d;}' | paste -sd,)
taskset -acp "$spare" "$(cat "$DAEMON_PIDFILE")" >/dev/null

# Usage: start NAME SCRIPT   Starts the containers. In SCRIPT, $lines is 100 lines.
start() {
    names=$(seq -s, -f "$1%g" $containers)
    echo "Starting $containers containers with $1 logs"
    seq -f "$1%g" $containers | xargs -P 4 -I {} docker run -d --network none --name {} \
        -e "lines=$(yes "$line" | head -n 100)" busybox-local taskset -c "$spare" sh -c "$2" >/dev/null
}

measure() {
    nice -n -19 build/latency --input $capture --connections $connections --milliseconds 500 --repeats 3 \
        --drains greedy,capped,fifo,timed "$@" >$log 2>&1 ||
        { cat $log >&2 && exit 1; }
}

# Usage: compare SCENARIO OPTION...
# A free sink shows what the daemon offers. At that rate the cheap sink needs a quarter of the loop,
# and the costly one needs two loops.
compare() {
    scenario=$1
    shift
    echo "Measuring $scenario"
    measure --scenario "$scenario" --docker "$socket" --containers "$names" \
        --sink-ns 0 --drains capped --milliseconds 2000 --repeats 1
    rate=$(awk '$1 == "capped" { print $6 }' $log)
    [ "$rate" -ge 200 ] || { echo "The daemon gave only $rate lines a second: is the machine busy?" >&2 && exit 1; }
    costs="$((250000000 / rate)) $((2000000000 / rate))"
    set -- "$@" --scenario "$scenario" --csv $csv --append
    for cost in $costs; do measure "$@" --sink-ns "$cost" --docker "$socket" --containers "$names"; done
    echo "$names" | tr , ' ' | xargs docker rm -f >/dev/null
    for cost in $costs; do measure "$@" --sink-ns "$cost" --rate "$rate"; done
}

# Every container repeats one line, so the sink can check each byte wherever a log starts.
# shellcheck disable=SC2016 # for the container's shell
start stored 'for _ in $(seq 200); do echo "$lines"; done; sleep 600'
for name in $(echo "$names" | tr , ' '); do
    timeout 60 sh -c "until [ \$(docker logs $name | wc -l) = 20000 ]; do sleep 0.2; done"
done
printf "\\1\\0\\0\\0\\0\\0\\0\\$(printf %o $((${#line} + 1)))%s\\n" "$line" >$capture
compare attach-stored "$@"

# shellcheck disable=SC2016 # for the container's shell
start live 'while :; do echo "$lines"; sleep 0.1; done'
compare backlog-live "$@"

awk -F, -f bench/latency/docker.awk $csv
echo "Wrote $csv"
