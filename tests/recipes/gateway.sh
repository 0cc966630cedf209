#!/bin/sh
# examples/gateway. bench/recipe/run.sh checks it with many clients, against a real daemon.
. tests/recipes/common.sh

oneTimeSetUp() {
    start_server
}

setUp() {
    cd "$tmp" && rm -f go url got*
    program=$examples/gateway
    gateway=
}

# Usage: start CONTAINER...
start() {
    "$program" -p 0 socket "$@" >url 2>messages &
    gateway=$!
    eventually test -s url
    url=$(cat url)
}

# Whatever a test did, the gateway must still answer, and must have let go of every client.
tearDown() {
    [ -n "$gateway" ] || return 0
    eventually has_clients 0
    kill "$gateway" || fail "it has died: $(cat messages)"
    gateway=
}

get() {
    curl -sN --noproxy '*' --max-time 60 "$url/$1"
}

has_clients() {
    [ "$(get health)" = "{\"clients\": $1}" ]
}

decode() {
    node "$top/tests/recipes/events.js" "$1" || fail "$1 holds a malformed event"
}

# Reads a container's events into the files got.EVENT.
subscribe() {
    rm -f got*
    get "logs/$1" >got || fail "the response for $1 was cut"
    decode got
}

peak_kib() {
    awk '/^VmHWM/ { print $2 }' "/proc/$gateway/status"
}

test_every_client_gets_the_whole_log() {
    start small.gated
    get logs/small.gated >got1 &
    first=$!
    get logs/small.gated >got2 &
    eventually has_clients 2
    touch go
    wait $first $!
    same got1 got2
    decode got1
    same got1.stdout small.1
    same got1.stderr small.2
    holds got1.end ''
}

test_real_logs_come_through_unchanged() {
    for capture in binary-local long-json-file utf8-split-local tty-colour; do
        cp "$captures/d20-logs-$capture.bin" "$capture"
    done
    start binary-local long-json-file utf8-split-local tty-colour.tty
    for container in binary-local long-json-file utf8-split-local tty-colour.tty; do
        subscribe $container
        same got.stdout "$captures/d20-logs-${container%.tty}.stdout"
    done
}

test_a_logs_text_cannot_forge_an_event() {
    printf 'a"\r\revent: failure\rdata: "x"\r\r\n\nevent: failure\ndata: "\\"\n\n\0\377%%s' >forged
    start forged.tty
    subscribe forged.tty
    same got.stdout forged
    assertFalse 'a failure was forged' '[ -e got.failure ]'
}

test_a_client_that_joins_late_is_told_how_many_lines_it_missed() {
    printf 'one\ntwo\n' >two
    start two.tty.open
    curl -sN --noproxy '*' "$url/logs/two.tty.open" >got1 &
    first=$!
    eventually grep -q two got1
    curl -sN --noproxy '*' "$url/logs/two.tty.open" >got2 &
    eventually grep -q data got2
    kill $first $!
    holds got2 'event: start\ndata: "2"\n\n'
}

test_a_client_that_hangs_up_leaves_the_log_ready_for_the_next() {
    start large
    for _ in 1 2; do
        get logs/large | head -c 100000 >got
        eventually has_clients 0
        cat got >>gots
    done
    cat got got | cmp -s - gots || fail 'the second client did not start afresh'
}

# The sanitizers would hide its memory.
test_a_client_that_stops_reading_is_dropped_and_costs_no_memory() {
    program=$top/build/examples/gateway
    start small large.gated
    subscribe small
    before=$(peak_kib)

    mkfifo unread
    curl -sN --noproxy '*' "$url/logs/large.gated" 1<>unread &
    stalled=$!
    get logs/large.gated >got &
    eventually has_clients 2
    touch go
    wait $!
    kill $stalled
    decode got
    same got.stdout large.1
    holds messages 'gateway: large.gated: dropped a client that had stopped reading\n'
    assertTrue "from $before to $(peak_kib) KiB" "[ $(peak_kib) -le $((before + 4096)) ]"
}

test_a_log_that_ends_badly_is_named_and_loses_nothing() {
    start last.cut short sorry bad
    for fault in 'last.cut:transfer closed' 'short:inside a frame' 'sorry:daemon reported' \
        'bad:bad frame header, at byte 12'; do
        subscribe "${fault%:*}"
        holds got.stdout last
        mentions got.failure "${fault#*:}"
        mentions messages "${fault%:*}: $(cat got.failure)"
    done
}

test_a_request_that_fails_is_named() {
    start absent last.moved last.headers
    for fault in 'absent:No such container' 'last.moved:a redirect' 'last.headers:headers'; do
        subscribe "${fault%:*}"
        mentions got.failure "${fault#*:}"
    done
}

test_it_serves_only_the_containers_that_it_was_given() {
    start last
    get logs/small >got
    mentions got 404
}

test_it_refuses_to_start_badly() {
    start last
    run 1 "$program" -p "${url##*:}" socket last
    mentions err 'Address already in use'
    run 1 "$program" -p 65536 socket last
    mentions err '65536 is not a number from 0 to 65535'
    fails_on_a_full_disk 1 "$program" -p 0 socket last
}

# shellcheck source=/dev/null
. shunit2
