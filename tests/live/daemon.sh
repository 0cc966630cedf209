#!/bin/sh
# The filter, the follower and the addon against a real daemon. Run it through dockerd.sh.
: "${DAEMON_PID:?run this through tests/live/dockerd.sh}"
. tests/common.sh
follow=build/unmux-follow
BACKLOG=40000
busy=$(seq -f busy%g 20)
mixed='seq 3000; seq 9 >&2; head -c 40000 /dev/zero | tr "\0" x; echo; printf end'

api() {
    path=$1
    shift
    curl -sSfN --unix-socket "${DOCKER_HOST#unix://}" "$@" "http://localhost/$path"
}

# Usage: start NAME SCRIPT [DOCKER OPTION]...
start() {
    name=$1 script=$2
    shift 2
    docker run -d --network none --name "$name" "$@" busybox-local sh -c "$script" >/dev/null
}

oneTimeSetUp() {
    start mixed "$mixed" --label 'app=web shop' --log-opt labels=app
    start tty "$mixed" -t
    start shell 'sleep 600'
    for name in $busy; do start "$name" "seq $BACKLOG | sed 's/\$/ $(printf %060d 0)/'"; done
    # shellcheck disable=SC2086 # a list of names
    docker wait mixed tty $busy >/dev/null
    sh -c "$mixed" >"$tmp/printed.out" 2>"$tmp/printed.err"
}

matches() {
    same "$tmp/out" "$tmp/$1.out"
    same "$tmp/err" "$tmp/$1.err"
}

test_logs_equal_the_docker_clients() {
    for name in mixed tty; do
        docker logs $name >"$tmp/client.out" 2>"$tmp/client.err"
        assertTrue "[ -s '$tmp/client.out' ]"
        api "containers/$name/logs?stdout=1&stderr=1" >"$tmp/wire"
        run 0 build/unmux "$tmp/wire"
        matches client
        run 0 node tests/live/dockerode.js logs $name
        matches client
    done
}

test_the_addons_readme_example_runs() {
    code_block js hosts/node/README.md >"$tmp/example.js"
    run 0 node "$tmp/example.js" mixed
    matches printed
}

test_prefixes_come_once_per_line() {
    api 'containers/mixed/logs?stdout=1&timestamps=1&details=1' | build/unmux --timestamps --details |
        sed 's/^20[-0-9T:.]*Z app=web+shop //' >"$tmp/out"
    same "$tmp/out" "$tmp/printed.out"
    docker logs tty >"$tmp/client.out"
    api 'containers/tty/logs?stdout=1&timestamps=1' | build/unmux --timestamps |
        sed 's/^20[-0-9T:.]*Z //' >"$tmp/out"
    same "$tmp/out" "$tmp/client.out"
}

test_attach_gives_what_was_printed() {
    docker create --network none --name attached busybox-local sh -c "$mixed" >/dev/null
    api 'containers/attached/attach?stream=1&stdout=1&stderr=1' -X POST -D "$tmp/headers" |
        build/unmux >"$tmp/out" 2>"$tmp/err" &
    eventually test -s "$tmp/headers"
    docker start attached >/dev/null
    wait $!
    assertEquals 0 $?
    matches printed
}

test_exec_gives_what_was_printed() {
    json='Content-Type: application/json'
    printf '%s\n' "$mixed" | docker exec -i shell sh -c 'head -n 1 >/script'
    id=$(api containers/shell/exec -H "$json" \
        -d '{"Cmd": ["sh", "/script"], "AttachStdout": true, "AttachStderr": true}' | cut -d'"' -f4)
    api "exec/$id/start" -H "$json" -d '{}' >"$tmp/wire"
    run 0 build/unmux "$tmp/wire"
    matches printed
    run 0 node tests/live/dockerode.js exec shell sh /script
    matches printed
}

# Every busy container's lines must count from 1 to BACKLOG.
has_every_backlog() {
    assertEquals "20 0" "$(awk -v last=$BACKLOG '/^busy/ { wrong += $3 != ++n[$1] || NF != 4; whole += $3 == last }
        END { print whole, wrong }' "$1")"
}

test_a_quiet_container_is_heard_while_20_backlogs_drain() {
    start quiet 'until [ -e /go ]; do sleep 0.02; done; echo hello'
    # The reader stops early in the backlogs, until the quiet container has spoken.
    # shellcheck disable=SC2086
    $follow $busy quiet | {
        dd bs=64k count=16 iflag=fullblock status=none
        docker exec quiet sh -c ': >/go' 2>/dev/null
        docker wait quiet >/dev/null
        cat
    } >"$tmp/all"
    has_every_backlog "$tmp/all"
    line=$(grep -n '^quiet | hello$' "$tmp/all" | cut -d: -f1)
    echo "  the quiet line came at line $line of $((20 * BACKLOG))"
    assertTrue "[ '$line' -lt $((10 * BACKLOG)) ]"
}

test_a_blocked_output_holds_memory_under_32_mib() {
    # shellcheck disable=SC2086
    /usr/bin/time -f %M -o "$tmp/peak" $follow $busy | { sleep 10 && cat; } >"$tmp/all"
    has_every_backlog "$tmp/all"
    echo "  peak memory was $(cat "$tmp/peak") KiB, for $(($(wc -c <"$tmp/all") / 1024)) KiB of output"
    assertTrue "[ $(cat "$tmp/peak") -lt 32768 ]"
}

test_the_follower_asks_about_ttys_and_names_a_missing_container() {
    run 1 $follow tty missing mixed
    mentions "$tmp/err" 'unmux-follow: missing: No such container'
    for name in tty mixed; do
        { docker logs $name 2>/dev/null && echo; } >"$tmp/client.out"
        sed -n "s/^$name | //p" "$tmp/out" >"$tmp/log"
        same "$tmp/log" "$tmp/client.out"
    done
}

# Last, since it kills the daemon. The reader is held back so that the log is cut part-way.
test_a_daemon_that_dies_is_reported() {
    docker rm -f shell >/dev/null
    { $follow busy1 2>"$tmp/err" || echo $? >"$tmp/status"; } | {
        read -r _
        kill -KILL "$DAEMON_PID"
        cat >/dev/null
    }
    holds "$tmp/status" '1\n'
    mentions "$tmp/err" 'unmux-follow: busy1: lost the daemon'
}

# shellcheck source=/dev/null
. shunit2
