#!/bin/sh
# Usage: bench/daemons/dockerd.sh sh run.sh [CONTAINERS [LINES [NANOSECONDS]]]
# The manual's libcurl recipe against a greedy callback. Each fetches a tenth of every container's
# log, which shows whether its memory grows, and then the whole. Both must print what docker does.
# The table also goes to the file $RECIPE_CSV, if that is set.
set -eu
containers=${1:-60} lines=${2:-20000}
export LINE_NS="${3:-10000}"
: "${DAEMON_PIDFILE:?run this under bench/daemons/dockerd.sh}"
programs=$PWD/build/recipe
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cd "$tmp"

# Each line starts with its container's number, so this puts the logs apart and keeps their order.
untangled() {
    LC_ALL=C sort -s -n -k1,1 "$1"
}

# Usage: measure PROGRAM LINES
measure() {
    program=$1 tail=$2
    set --
    for i in $(seq "$containers"); do
        set -- "$@" "http://docker/containers/backlog$i/logs?stdout=1&stderr=1&tail=$tail"
    done
    if ! "$programs/$program" "${DOCKER_HOST#unix://}" "$@" >out 2>err; then
        tail -n 3 err >&2
        exit 1
    fi
    untangled out | cmp - wanted.out
    untangled err | cmp - wanted.err
    sort -n waits | awk -v row="$program,$((containers * tail)),$(cat usage)" \
        -v setup="$containers,$LINE_NS" '
        function ms(share) { return wait[NR - int(NR * (1 - share))] / 1000 }
        { wait[NR] = $1 }
        END { printf "%s,%d,%.2f,%.2f,%.2f,%s\n", row, NR, ms(0.5), ms(0.99), ms(1), setup }' |
        tee -a table.csv
}

for i in $(seq "$containers"); do
    docker run --name "backlog$i" --network none --detach busybox-local sh -c \
        "seq $lines | sed 's/.*/$i GET \/item\/& 200/'; echo $i done >&2" >/dev/null
    docker wait "backlog$i" >/dev/null
done

echo callback,lines,seconds,peak_kib,requests,p50_ms,p99_ms,max_ms,containers,line_ns | tee table.csv
for tail in $((lines / 10)) $((lines + 1)); do
    for i in $(seq "$containers"); do
        docker logs --tail "$tail" "backlog$i"
    done >wanted.out 2>wanted.err
    measure yielding "$tail"
    measure greedy "$tail"
done
[ -z "${RECIPE_CSV:-}" ] || cp table.csv "$RECIPE_CSV"
tail -n 2 table.csv | awk -F, '{ p99[NR] = $7 }
    END { printf "On the whole logs, the greedy p99 is %.1f times the yielding one.\n", p99[2] / p99[1] }'
