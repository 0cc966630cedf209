#!/bin/sh
# The examples against a real daemon. Run this under bench/daemons/dockerd.sh.
: "${DAEMON_PIDFILE:?run this under bench/daemons/dockerd.sh}"
. tests/recipes/common.sh
socket=${DOCKER_HOST#unix://}

oneTimeSetUp() {
    docker run --name web --network none --detach busybox-local sh -c \
        'busybox ln -sf busybox /bin/cat; echo ready; sleep 600' >/dev/null
    eventually sh -c 'docker logs web | grep -q ready'
}

# Usage: execute STATUS COMMAND...
execute() {
    wanted=$1
    shift
    run "$wanted" timeout 60 "$examples/exec" "$socket" web "$@"
}

test_exec_passes_8_mb_through_cat() {
    head -c 8M /dev/urandom >random
    execute 0 cat <random
    same out random
}

test_exec_returns_the_commands_status() {
    execute 42 sh -c 'cat; echo failed >&2; exit 42' </dev/null
    holds err 'failed\n'
    execute 126 no-such-command </dev/null
}

test_exec_ends_with_a_command_that_leaves_its_input_unread() {
    execute 0 head -c 2 </dev/zero
    holds out '\0\0'
}

test_exec_ends_with_its_command_while_stdin_stays_open() {
    mkfifo silent
    execute 0 true <>silent
}

test_the_manuals_exec_command_works() {
    echo hello | sh -c "$(manual_command exec | sed "s|/var/run/docker.sock|$socket|")" >out
    holds out 'HELLO\n'
}

test_the_daemons_redirect_is_named() {
    run 1 "$examples/libcurl" "$socket" 'http://docker/containers//web/logs?stdout=1'
    mentions err 'a redirect to http://docker/containers/web/logs'
}

test_the_manuals_gateway_command_follows_a_running_container() {
    sh -c "exec $(manual_command gateway | sed "s|/var/run/docker.sock|-p 0 $socket|")" >url &
    gateway=$!
    eventually test -s url
    curl -sN --noproxy '*' "$(cat url)/logs/web" >events &
    eventually grep -q ready events
    execute 0 sh -c 'echo later >/proc/1/fd/2' </dev/null
    eventually grep -q later events
    kill $gateway
    wait
    holds events 'event: start\ndata: "0"\n\nevent: stdout\ndata: "ready\\n"\n\nevent: stderr\ndata: "later\\n"\n\n'
}

# shellcheck source=/dev/null
. shunit2
