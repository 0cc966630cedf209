#!/bin/sh
# The follower against a real dockerd or podman. Run it through dockerd.sh or podman.sh.
. tests/live/common.sh
RESTARTS=50

# Checks that the file $1 has just the lines that `docker logs` gives for the container $2.
has_the_log() {
    docker logs "$2" | awk -v label="$2 | " '{ print label $0 }' >"$tmp/wanted"
    same "$1" "$tmp/wanted"
}

test_the_log_of_a_stopped_container_is_whole() {
    start stopped 'seq 20000'
    docker wait stopped >/dev/null
    run 0 "$follow" stopped
    seq -f 'stopped | %g' 20000 >"$tmp/wanted"
    same "$tmp/out" "$tmp/wanted"
}

test_so_is_that_of_one_that_floods_and_exits_behind_a_slow_reader() {
    start flood 'echo 0; until [ -e /go ]; do sleep 0.02; done; seq 50000'
    { "$follow" flood || echo failed; } | {
        read -r _
        docker exec flood sh -c ': >/go' 2>/dev/null
        docker wait flood >/dev/null
        sleep 1
        cat
    } >"$tmp/out"
    seq -f 'flood | %g' 50000 >"$tmp/wanted"
    same "$tmp/out" "$tmp/wanted"
}

test_a_ttys_line_that_is_written_in_two_parts_has_no_timestamp_inside() {
    start parts 'printf "copying... "; sleep 0.1; echo ok' -t
    docker wait parts >/dev/null
    reattach parts
    eventually grep -q ok "$tmp/parts.out"
    holds "$tmp/parts.out" 'parts | copying... ok\r\n'
    kill "$(cat "$tmp/parts.pid")"
}

# It takes 64 KiB at a time, and pauses after each.
read_with_pauses() {
    while dd bs=64k count=1 status=none >"$tmp/block" && [ -s "$tmp/block" ]; do
        cat "$tmp/block"
        sleep 0.3
    done
}

# Each run numbers its lines from a new hundred thousand. It logs a burst, and then a steady stream.
# Each seq fits in one write, since `docker logs` would join a line that is cut short to the next.
test_every_line_comes_once_through_50_restarts_behind_a_reader_that_keeps_pausing() {
    # shellcheck disable=SC2016 # for the container's shell
    start restarted 'echo >>/runs; n=$(($(sed -n \$= /runs) * 100000))
        seq $n $((n += 499)); seq $((n + 1)) $((n += 500))
        while :; do echo $((n += 1)); sleep 0.002; done' --stop-signal KILL
    id=$(docker inspect -f '{{.Id}}' restarted | head -c 8)
    { timeout 600 "$follow" --reattach "$id" 2>"$tmp/err"; echo $? >"$tmp/status"; } |
        read_with_pauses >"$tmp/restarted.out" &
    for _ in $(seq $RESTARTS); do docker restart -t 0 restarted >/dev/null; done
    docker stop -t 0 restarted >/dev/null
    lines=$(docker logs restarted | grep -c '')
    eventually has_lines restarted "$lines"
    has_the_log "$tmp/restarted.out" "$id"
    sleep 1 # for the follower to learn that it has read the last run
    docker rm restarted >/dev/null
    wait $!
    echo "  $(grep -c '' "$tmp/restarted.out") of $lines lines came"
    same "$tmp/restarted.out" "$tmp/wanted"
    holds "$tmp/err" ''
    holds "$tmp/status" '0\n'
}

# shellcheck source=/dev/null
. shunit2
