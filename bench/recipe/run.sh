#!/bin/sh
# Usage: bench/daemons/dockerd.sh sh run.sh [CONTAINERS [LINES [NANOSECONDS]]]
# The example gateway against a greedy one. Each container has two clients, and for every twelfth
# container one of the two never reads. Each gateway sends a tenth of every log, which shows whether
# its memory grows, and then the whole. Every client that reads must get what `docker logs` gives.
# The table also goes to the file $RECIPE_CSV, if that is set.
set -eu
containers=${1:-60} lines=${2:-20000}
export LINE_NS="${3:-10000}"
stalled=$((containers / 12))
clients=$((2 * containers))
daemon=$(cat "${DAEMON_PIDFILE:?run this under bench/daemons/dockerd.sh}")
here=$PWD/bench/recipe programs=$PWD/build/recipe
gateway='' stallers=''
tmp=$(mktemp -d)
cd "$tmp"

clean_up() {
    kill -CONT "$daemon"
    # shellcheck disable=SC2086 # either may be empty
    kill $gateway $stallers 2>/dev/null || true
    rm -rf "$tmp"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

die() {
    echo "$1" >&2
    exit 1
}

eventually() {
    for _ in $(seq 1200); do
        "$@" && return
        sleep 0.05
    done
    die "never true: $*"
}

# Only a log's last line goes to stderr.
create_containers() {
    line='192.0.2.7 - - [02/Jan/2026:03:04:05 +0000] "GET /item/& HTTP/1.1" 200 512'
    seq "$containers" | xargs -P 2 -I N docker run --name backlogN --network none busybox-local sh -c \
        "seq $lines | sed 's|.*|N $line|'; echo N done >&2" >/dev/null 2>log || die "$(tail -n 3 log)"
}

# Usage: expect TAIL
# Writes what docker gives for each container, as the events that should carry it.
expect() {
    for i in $(seq "$containers"); do
        docker logs --tail "$1" "backlog$i" >log 2>&1
        awk 'BEGIN { print "event: start\ndata: \"0\"\n" }
            { gsub(/"/, "\\\""); printf "event: %s\ndata: \"%s\\n\"\n\n", /done$/ ? "stderr" : "stdout", $0 }
            END { print "event: end\ndata: \"\"\n" }' log >"wanted.$i"
    done
}

# Usage: requests FIRST LAST FILE
# Prints curl's settings for one client of each of those containers. & stands for its number.
requests() {
    seq "$1" "$2" | sed "s|.*|url = $url/logs/backlog&\\noutput = $3|"
}

fetch() {
    exec curl -sS --noproxy '*' --parallel --parallel-immediate --parallel-max 300 --no-progress-meter \
        --config "$1"
}

all_have_joined() {
    curl -sS --noproxy '*' "$url/health" | grep -qF ": $clients}"
}

# Usage: start_gateway PROGRAM TAIL
start_gateway() {
    rm -f url got.*
    # shellcheck disable=SC2046 # a list of names
    "$programs/$1" -p 0 -n "$2" "${DOCKER_HOST#unix://}" $(seq -f backlog%g "$containers") >url 2>messages &
    gateway=$!
    eventually test -s url
    url=$(cat url)
}

# The daemon is stopped until every client has joined, so that all get their log from its start.
# The stalled clients' output is a pipe that nobody reads. The probe runs until the others are done.
serve_clients() {
    kill -STOP "$daemon"
    if [ $stalled -gt 0 ]; then
        requests 1 $stalled unread >stalled.curl
        fetch stalled.curl &
        stallers=$!
    fi
    requests 1 "$containers" 'got.&.a' >readers.curl
    requests $((stalled + 1)) "$containers" 'got.&.b' >>readers.curl
    fetch readers.curl >readers_running &
    readers=$!
    {
        eventually all_have_joined
        date +%s%N >started
        kill -CONT "$daemon"
        "$programs/probe" "$url/health" >waits
    } <readers_running
    wait $readers
    elapsed=$(($(date +%s%N) - $(cat started)))
}

check_clients() {
    [ "$(find . -name 'got.*' | wc -l)" = $((clients - stalled)) ] || die "a client got nothing"
    for got in got.*; do
        number=${got#got.}
        cmp "$got" "wanted.${number%.*}"
    done
}

# Usage: measure PROGRAM TAIL
measure() {
    start_gateway "$1" "$2"
    serve_clients
    peak_kib=$(awk '/^VmHWM/ { print $2 }' "/proc/$gateway/status")
    cpu_seconds=$(awk -v hz="$(getconf CLK_TCK)" '{ print ($14 + $15) / hz }' "/proc/$gateway/stat")
    dropped=$(grep -c 'dropped a client' messages || true)
    # shellcheck disable=SC2086 # there may be no stallers
    kill $gateway $stallers
    wait
    gateway='' stallers=''
    check_clients

    sort -n waits | awk -v before="$1,$((containers * $2))" -v ns=$elapsed -v peak="$peak_kib" \
        -v after="$containers,$LINE_NS,$clients,$stalled,$dropped,$cpu_seconds" '
        function ms(share) { return wait[NR - int(NR * (1 - share))] / 1000 }
        { wait[NR] = $1 }
        END { printf "%s,%.2f,%d,%d,%.2f,%.2f,%.2f,%s\n", before, ns / 1e9, peak, NR, ms(0.5), ms(0.99), ms(1), after }' |
        tee -a table.csv
}

mkfifo unread readers_running
exec 9<>unread
create_containers
echo callback,lines,seconds,peak_kib,requests,p50_ms,p99_ms,max_ms,containers,line_ns,clients,stalled,dropped,cpu_seconds |
    tee table.csv
for tail in $((lines / 10)) $((lines + 1)); do
    expect $tail
    measure yielding $tail
    measure greedy $tail
done
[ -z "${RECIPE_CSV:-}" ] || cp table.csv "$RECIPE_CSV"
awk -F, -f "$here/summary.awk" table.csv
