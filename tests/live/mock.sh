#!/bin/sh
# The follower against a mock daemon that serves the captures.
. tests/common.sh
export DOCKER_HOST="unix://$tmp/mock.sock"
follow=build/unmux-follow

oneTimeSetUp() {
    node tests/live/mock-daemon.js "$tmp/mock.sock" &
    mock=$!
    eventually test -S "$tmp/mock.sock"
}

oneTimeTearDown() {
    [ -z "$mock" ] || kill "$mock"
    mock=
    rm -rf "$tmp"
}

# Checks that the lines labelled $2 in the file $1 are that capture's stdout.
has_log() {
    sed -n "s/^$2 | //p" "$1" >"$tmp/log"
    same "$tmp/log" "$captures/d20-$2.stdout"
}

test_lines_are_labelled_and_keep_their_stream() {
    run 0 $follow logs-interleaved exec-seq20000 logs-long-nl-json-file logs-tty-lookalike
    for name in logs-interleaved exec-seq20000 logs-long-nl-json-file logs-tty-lookalike; do
        has_log "$tmp/out" $name
    done
    holds "$tmp/err" 'logs-interleaved | err 1\nlogs-interleaved | err 2\nlogs-interleaved | err 3\n'
}

test_an_unterminated_last_line_gets_a_newline() {
    run 0 $follow logs-no-newline-local
    holds "$tmp/out" 'logs-no-newline-local | one\nlogs-no-newline-local | two\n'
}

test_each_fault_is_reported_by_name_while_others_carry_on() {
    for fault in 'gone: No such container' 'logs-error-local: daemon error: Error grabbing logs' \
        'late-logs-error-local: daemon error: Error grabbing logs' \
        'follow-daemon-killed: lost the daemon' 'error-driver-none: configured logging driver' \
        'follow-cut-header: input truncated in a header at offset 148' \
        'framed-logs-tty-colour: unknown stream in a header at offset 0'; do
        run 1 $follow "${fault%%:*}" exec-seq20000
        mentions "$tmp/err" "unmux-follow: $fault"
        assertEquals 1 "$(grep -c '^unmux-follow' "$tmp/err")"
        has_log "$tmp/out" exec-seq20000
    done
}

test_a_slow_reader_loses_nothing_even_of_a_log_that_is_cut() {
    $follow exec-seq20000 follow-daemon-killed 2>&1 | { sleep 0.5 && cat; } >"$tmp/both"
    has_log "$tmp/both" exec-seq20000
    sed -n 's/^follow-daemon-killed | //p' "$tmp/both" | tr -d '\n' >"$tmp/log"
    same "$tmp/log" "$captures/d20-follow-daemon-killed.stdout"
}

test_the_socket_flag_wins_and_other_hosts_are_refused() {
    run 1 $follow --socket "$tmp/none.sock" web
    mentions "$tmp/err" "web: cannot reach the daemon at $tmp/none.sock"
    run 2 env DOCKER_HOST=tcp://127.0.0.1:1 $follow web
    run 2 $follow
}

test_a_signal_leaves_a_shared_pipe_blocking() {
    {
        $follow open-logs-interleaved 2>"$tmp/heard" &
        eventually test -s "$tmp/heard"
        kill $!
        wait $! 2>/dev/null
        grep '^flags' /proc/self/fdinfo/1
    } | tail -n 1 >"$tmp/after"
    grep '^flags' /proc/self/fdinfo/1 | cat >"$tmp/before"
    same "$tmp/after" "$tmp/before"
}

test_a_full_disk_is_an_error() {
    $follow logs-interleaved >/dev/full 2>"$tmp/err"
    assertEquals 1 $?
    mentions "$tmp/err" 'No space left'
}

# shellcheck source=/dev/null
. shunit2
