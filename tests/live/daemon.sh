#!/bin/sh
# The filter, the follower and the Node.js package against a real dockerd. Run it through dockerd.sh.
. tests/live/common.sh
BACKLOG=40000
busy=$(seq -f busy%g 20)
mixed='seq 3000; seq 9 >&2; head -c 40000 /dev/zero | tr "\0" x; echo; printf end'

api() {
    path=$1
    shift
    curl -sSfN --unix-socket "${DOCKER_HOST#unix://}" "$@" "http://localhost/$path"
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

test_the_packages_readme_example_runs() {
    code_block js programs/node/README.md >"$tmp/example.js"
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
    /usr/bin/time -f %M -o "$tmp/peak" $follow $busy | { sleep 5 && cat; } >"$tmp/all"
    has_every_backlog "$tmp/all"
    echo "  peak memory was $(cat "$tmp/peak") KiB, for $(($(wc -c <"$tmp/all") / 1024)) KiB of output"
    assertTrue "[ $(cat "$tmp/peak") -lt 32768 ]"
}

test_the_follower_asks_about_ttys_and_names_a_missing_container() {
    run 1 "$follow" tty missing mixed
    mentions "$tmp/err" 'unmux-follow: missing: No such container'
    for name in tty mixed; do
        { docker logs $name 2>/dev/null && echo; } >"$tmp/client.out"
        sed -n "s/^$name | //p" "$tmp/out" >"$tmp/log"
        same "$tmp/log" "$tmp/client.out"
    done
}

# Checks that $tmp/out and $tmp/err are a container's labelled lines, as `docker logs` has them.
# Usage: equals_docker_logs NAME [FLAG]...
equals_docker_logs() {
    docker logs "$@" >"$tmp/client.out" 2>"$tmp/client.err"
    for stream in out err; do
        awk -v label="$1 | " '{ print label $0 }' "$tmp/client.$stream" >"$tmp/labelled.$stream"
    done
    matches labelled
}

test_each_flag_gives_what_docker_logs_gives() {
    start flags 'seq 500; seq 9 >&2; seq 501 600'
    start flags-tty 'seq 600' -t
    docker wait flags flags-tty >/dev/null
    for name in flags flags-tty; do
        middle=$(docker logs -t $name 2>/dev/null | sed -n '300s/ .*//p')
        for flags in --timestamps '--tail 0' '--tail 7' '--tail 105 -t' '--tail all' \
            "--since $middle" "--since $middle --tail 400" '--since 10m' '--since -1h' \
            "--since $(date -d "$middle" +%s.%N)" "--since $(TZ=EST5 date -d "$middle" +%FT%T.%N%:z)"; do
            # shellcheck disable=SC2086 # a list of flags
            run 0 "$follow" $flags $name && equals_docker_logs $name $flags
        done
        assertEquals 301 "$(grep -c '' "$tmp/out")"
    done
    run 0 "$follow" --tail 1 /flags-tty
    holds "$tmp/out" '/flags-tty | 600\r\n'
}

# Usage: followed NAME LINES [FLAG]...
# Checks a follower's output against `docker logs`, and removes the container.
followed() {
    name=$1
    eventually has_lines "$name" "$2"
    shift 2
    cp "$tmp/$name.out" "$tmp/out"
    grep -v '^unmux-follow: .*; trying again$' "$tmp/$name.err" >"$tmp/err"
    equals_docker_logs "$name" "$@"
    docker rm -f "$name" >/dev/null
    cp "$tmp/out" "$tmp/$name.checked"
    removed="$removed $name"
}

test_reattach_equals_docker_logs_across_two_restarts() {
    start again 'seq 3 >&2; sleep 0.1; seq 3000; sleep 600' --stop-timeout 0
    start again-tty 'seq 3000' -t
    start again-tail 'seq 3000' --log-driver local
    docker wait again-tail >/dev/null
    reattach again
    reattach again-tty -t
    reattach again-tail --tail 10
    for lines in 3000 6000; do
        eventually has_lines again $lines
        eventually has_lines again-tail 10
        docker wait again-tty again-tail >/dev/null
        docker restart again again-tty again-tail >/dev/null
    done
    followed again 9000
    followed again-tty 9000 -t
    followed again-tail 6010 --tail 6010
}

test_reattach_starts_a_new_line_after_a_restart_in_mid_line() {
    start torn 'printf "hello\nbye"; sleep 600' --stop-signal KILL
    start torn-tty 'printf "hello\nbye"; sleep 600' --stop-signal KILL -t
    for name in torn torn-tty; do
        reattach $name
        eventually has_lines $name 1
        docker restart $name >/dev/null
        eventually has_lines $name 3
        docker stop $name >/dev/null
        eventually has_lines $name 4
        cp "$tmp/$name.out" "$tmp/$name.checked"
        docker rm -f $name >/dev/null
        removed="$removed $name"
        tr -d '\r' <"$tmp/$name.out" >"$tmp/out"
        holds "$tmp/out" "$name | hello\n$name | bye\n$name | hello\n$name | bye\n"
    done
}

# Each job lasts until it is heard, since its log goes with it.
test_reattach_shows_each_of_20_jobs_that_are_removed_as_they_end() {
    jobs=$(seq -f job%g 20)
    for name in $jobs; do
        docker create --rm --network none --name "$name" busybox-local \
            sh -c 'echo first; sleep 0.3; echo last; sleep 600' >/dev/null
    done
    # shellcheck disable=SC2086 # a list of names
    reattach $jobs mixed
    eventually grep -q '^mixed' "$tmp/job1.out"
    for name in $jobs; do docker start "$name" >/dev/null; done
    for name in $jobs; do eventually grep -q "^$name | last" "$tmp/job1.out"; done
    # shellcheck disable=SC2086
    docker kill $jobs >/dev/null
    kill "$(cat "$tmp/job1.pid")"
    for name in $jobs; do
        assertEquals "$name" 'first last' "$(sed -n "s/^$name | //p" "$tmp/job1.out" | xargs)"
    done
}

test_reattach_follows_a_name_through_its_recreation() {
    start web 'seq 3; sleep 600' --stop-signal KILL
    reattach web --tail 1
    eventually has_lines web 1
    docker create --network none --name next -t busybox-local seq 4 6 >/dev/null
    docker stop web >/dev/null && docker rm web >/dev/null
    docker rename next web && docker start web >/dev/null
    eventually grep -q 6 "$tmp/web.out"
    docker rm -f web >/dev/null
    start web 'seq 7 9'
    eventually grep -q 9 "$tmp/web.out"
    assertEquals '3 4 5 6 7 8 9' "$(cut -d' ' -f3 "$tmp/web.out" | tr -d '\r' | sed '/^[12]$/d' | xargs)"
    cp "$tmp/web.out" "$tmp/web.checked"
    docker rm -f web >/dev/null
    removed="$removed web"
}

# Usage: log_file NAME FILE
log_file() {
    echo "$(docker info -f '{{.DockerRootDir}}')/containers/$(docker inspect -f '{{.Id}}' "$1")/$2"
}

test_a_resume_stops_short_of_a_half_written_record() {
    start damaged 'seq 3' --log-driver local
    docker wait damaged >/dev/null
    printf '\0\0\0\100half of a record' >>"$(log_file damaged local-logs/container.log)"
    docker start damaged >/dev/null && docker wait damaged >/dev/null
    assertEquals 'lines that reach past the damage' '' "$(docker logs --tail 4 damaged 2>/dev/null)"
    reattach damaged --tail 2
    eventually has_lines damaged 2
    docker start damaged >/dev/null
    followed damaged 5 --tail 5
}

test_a_half_written_record_is_reported_and_the_later_runs_are_shown() {
    start half 'seq 2'
    docker wait half >/dev/null
    printf '{"log":"half of a rec' >>"$(log_file half "$(docker inspect -f '{{.Id}}' half)-json.log")"
    for _ in 1 2 3; do docker start half >/dev/null && docker wait half >/dev/null; done
    reattach half
    eventually has_lines half 7 # the line after the damage is lost with it
    docker rm half >/dev/null
    mentions "$tmp/half.err" 'lines may be missing'
}

test_a_long_line_swallows_no_other_with_the_local_driver() {
    for tty in false true; do
        start "local-$tty" 'head -c 20000 /dev/zero | tr "\0" x; echo; echo next' \
            --log-driver local --tty=$tty
        docker wait "local-$tty" >/dev/null
        run 0 "$follow" "local-$tty"
        assertEquals '20000 4' "$(tr -d '\r' <"$tmp/out" | awk '{ print length($3) }' | xargs)"
    done
}

bytes_read_by_daemon() {
    sed -n 's/^rchar: //p' "/proc/$(cat "$DAEMON_PIDFILE")/io"
}

test_a_resume_does_not_make_the_daemon_read_a_long_log() {
    start long 'echo new'
    docker wait long >/dev/null
    log=$(log_file long "$(docker inspect -f '{{.Id}}' long)-json.log")
    old=$(printf '{"log":"old\\n","stream":"stdout","time":"%s"}' "$(date -u -d -20sec +%FT%T.%NZ)")
    yes "$old" | head -n 600000 | cat - "$log" >"$tmp/long.json"
    cat "$tmp/long.json" >"$log"
    before=$(bytes_read_by_daemon)
    reattach long --tail 1
    eventually has_lines long 1
    docker start long >/dev/null
    eventually has_lines long 2
    read=$(($(bytes_read_by_daemon) - before))
    echo "  the daemon read $read bytes, beside a log of $(wc -c <"$log")"
    assertTrue "[ $read -lt 4000000 ]"
    followed long 2 --tail 2
}

daemon_is_back() {
    [ "$(cat "$DAEMON_PIDFILE" 2>/dev/null)" != "$1" ] && docker version >/dev/null 2>&1
}

# Each reader is held back, so that its log is cut part-way.
test_a_daemon_that_dies_is_reported_and_with_reattach_outlived() {
    docker rm -f shell >/dev/null
    daemon=$(cat "$DAEMON_PIDFILE")
    mkfifo "$tmp/held"
    timeout 100 "$follow" --reattach busy2 >"$tmp/held" 2>"$tmp/busy2.err" &
    echo $! >"$tmp/busy2.pid"
    exec 3<"$tmp/held"
    head -c 1 <&3 >"$tmp/busy2.out"
    { $follow busy1 2>"$tmp/err" || echo $? >"$tmp/status"; } | {
        read -r _
        kill -KILL "$daemon"
        cat >/dev/null
    }
    holds "$tmp/status" '1\n'
    mentions "$tmp/err" 'unmux-follow: busy1: lost the daemon'

    cat <&3 >>"$tmp/busy2.out" &
    exec 3<&-
    eventually daemon_is_back "$daemon"
    followed busy2 $BACKLOG
    mentions "$tmp/busy2.err" 'unmux-follow: busy2: lost the daemon'
}

test_reattach_outlives_a_daemon_that_restarts_its_containers() {
    start always 'seq 3000; sleep 600' --restart always --stop-signal KILL
    reattach always
    eventually has_lines always 3000
    daemon=$(cat "$DAEMON_PIDFILE")
    kill "$daemon"
    eventually daemon_is_back "$daemon"
    followed always 6000
}

# A follower waits a few seconds for a name to come back, so they are all collected here.
test_reattach_ends_well_and_says_no_more_once_its_container_is_removed() {
    for name in $removed; do
        wait "$(cat "$tmp/$name.pid")"
        assertEquals "status of the follower of $name" 0 $?
        same "$tmp/$name.out" "$tmp/$name.checked"
    done
}

# shellcheck source=/dev/null
. shunit2
