#!/bin/sh
# examples/exec.c, on answers that a real daemon cannot be made to give. dockerd.sh has the rest.
. tests/recipes/common.sh

oneTimeSetUp() {
    start_server
}

# Usage: execute STATUS CONTAINER
execute() {
    run "$1" timeout 60 "$examples/exec" socket "$2" true </dev/null
}

test_frames_that_arrive_with_the_head_are_printed() {
    execute 7 last
    holds out last
    execute 7 small
    same out small.1
    same err small.2
}

test_a_command_may_print_nothing() {
    : >nothing
    execute 7 nothing
}

test_output_that_ends_badly_is_named_and_loses_nothing() {
    for fault in 'last.cut:before the command had exited' 'short:inside a frame' \
        'sorry:daemon reported' 'bad:bad frame header, at byte 12'; do
        execute 125 "${fault%:*}"
        holds out last
        mentions err "${fault#*:}"
    done
}

test_a_request_that_fails_is_named() {
    for fault in 'absent:No such container' 'last.moved:a redirect' 'last.headers:headers'; do
        execute 125 "${fault%:*}"
        mentions err "${fault#*:}"
    done
}

test_it_fails_on_a_full_disk() {
    fails_on_a_full_disk 125 "$examples/exec" socket last true </dev/null
}

# shellcheck source=/dev/null
. shunit2
