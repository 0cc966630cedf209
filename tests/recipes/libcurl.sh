#!/bin/sh
# examples/libcurl.c, and the loop that it shares with the gateway.
. tests/recipes/common.sh

oneTimeSetUp() {
    start_server
}

setUp() {
    cd "$tmp" || return
    program=$examples/libcurl
}

# Usage: build_counting_turns SED-SCRIPT
build_counting_turns() {
    common=$top/examples/common
    program=./logs
    sed "$1" "$common/turns.c" >turns.c
    run 0 cc -I"$top/kernel" -I"$common" -o logs turns.c "$top/examples/libcurl.c" \
        "$common/request.c" "$common/transfer.c" "$top/tests/recipes/count_turns.c" \
        "$top/build/libunmux.a" -lcurl -levent -Wl,--wrap=unmux_queue_turn_for
}

# Usage: fetch STATUS CONTAINER...
fetch() {
    wanted=$1
    shift
    for container; do
        shift
        set -- "$@" "http://docker/containers/$container/logs"
    done
    run "$wanted" /usr/bin/time -q -o peak -f %M timeout 60 "$program" socket "$@"
    sed -i '/no version information/d' err # the loader's, on a libcurl that is not the system's
}

# With turns this short, the server is far faster than the sink.
test_a_backlog_is_printed_whole_in_flat_memory() {
    build_counting_turns 's/duration = turn_ns/duration = 2000/'
    fetch 0 small
    same out small.1
    same err small.2
    small=$(cat peak)
    fetch 0 large
    same out large.1
    same err large.2
    assertTrue "from $small to $(cat peak) KiB" "[ $(cat peak) -le $((small + 4096)) ]"
}

test_turns_and_polls_alternate_among_60_backlogs() {
    build_counting_turns ''
    # shellcheck disable=SC2046 # a list
    fetch 0 $(yes small | head -n 60)
    assertEquals 'turns to a poll, and polls to a turn' '1 1' "$(cat counts)"
    assertEquals $((60 * $(cat small.1 small.2 | wc -c))) "$(cat out err | wc -c)"
}

test_the_count_would_show_a_loop_that_does_not_poll() {
    build_counting_turns 's/evtimer_add(.*/event_active(next_turn, 0, 0);/'
    fetch 0 small small small
    read -r turns _ <counts
    assertTrue "$turns turns" "[ $turns -gt 1 ]"
}

test_an_end_that_comes_alone_delivers_the_last_line() {
    fetch 0 last.late
    holds out last
}

test_the_lines_of_two_logs_are_never_joined() {
    fetch 0 last last
    holds out 'last\nlast'
}

test_a_line_that_is_cut_is_ended() {
    fetch 1 last.cut
    holds out 'last\n'
}

test_a_log_that_ends_badly_is_named_and_spares_the_others() {
    for fault in 'last.cut:transfer closed' 'short:inside a frame' 'sorry:daemon reported' \
        'bad:bad frame header, at byte 12'; do
        fetch 1 "${fault%:*}" last.late
        assertEquals 2 "$(grep -cx last out)"
        mentions err "/${fault%:*}/logs: "
        mentions err "${fault#*:}"
    done
}

test_an_http_error_is_named() {
    fetch 1 absent
    mentions err 'HTTP 404: {"message":"No such container: absent"}'
    run 1 "$program" no-socket http://docker/containers/last/logs
    mentions err onnect
}

test_a_cut_inside_the_headers_is_named() {
    fetch 1 last.headers
    mentions err "inside the response's headers"
}

test_a_redirect_is_named() {
    fetch 1 last.moved
    mentions err 'HTTP 301: a redirect to http://docker/elsewhere'
}

test_it_fails_on_a_full_disk() {
    fails_on_a_full_disk 1 "$program" socket http://docker/containers/last/logs
    "$program" socket http://docker/containers/small/logs >out 2>/dev/full
    assertEquals 'status when stderr is full' 1 $?
}

test_the_manuals_command_works_on_a_daemon_that_refuses_old_versions() {
    cp last web
    run 0 sh -c "$(manual_command libcurl | sed 's|/var/run/docker.sock|socket|')"
    holds out last
}

# shellcheck source=/dev/null
. shunit2
