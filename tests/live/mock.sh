#!/bin/sh
# The follower against a mock daemon that serves the captures and scripted faults.
. tests/common.sh
export DOCKER_HOST="unix://$tmp/mock.sock"
follow=build/unmux-follow

oneTimeSetUp() {
    node tests/live/mock-daemon.js "$tmp/mock.sock" &
    mock=$!
    eventually test -S "$tmp/mock.sock"
    # These take the follower's whole deadline, so they run beside the other tests.
    $follow deaf mute quiet >"$tmp/slow.out" 2>"$tmp/slow.err" &
    slow=$!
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
    mentions "$tmp/err" "web: cannot reach the daemon at $tmp/none.sock: No such file"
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

test_a_full_disk_or_a_closed_output_is_an_error() {
    for argument in logs-interleaved --help --version; do
        $follow $argument >/dev/full 2>"$tmp/err"
        assertEquals 1 $?
        mentions "$tmp/err" 'No space left'
    done
    $follow logs-interleaved >&- 2>"$tmp/err"
    assertEquals 1 $?
    mentions "$tmp/err" 'stdout is closed'
    $follow logs-interleaved 2>&- >/dev/null
    assertEquals 1 $?
    $follow exec-seq20000 <&- 2>&- >"$tmp/out"
    assertEquals 0 $?
    has_log "$tmp/out" exec-seq20000
}

test_it_ends_with_its_reader_while_the_containers_are_quiet() {
    # The second fills the pipe first.
    for reader in open-logs-interleaved:3 open-exec-seq20000:20000; do
        { timeout 60 $follow "${reader%:*}" 2>/dev/null || echo $? >"$tmp/status"; } |
            { sleep 0.2 && head -n "${reader#*:}" >/dev/null; }
        holds "$tmp/status" '141\n'
    done
}

# Checks what the follower adds to its request for a log, given the flags.
asks() {
    query=$1
    shift
    run 0 env TZ=EST5 $follow "$@" query
    assertEquals "$*" "query | $query" "$(cat "$tmp/out")"
}

test_since_and_tail_are_read_as_the_docker_client_reads_them() {
    asks '&timestamps=1&tail=5' -t -n 5
    asks '&tail=0&since=1767323045.000000006' --tail 0 --since 2026-01-02T03:04:05.000000006Z
    asks '&tail=1' --tail 1 --since 0001-01-01T00:00:00Z
    for all in all -1; do asks '&timestamps=1' --timestamps --tail $all --since ''; done
    for time in 2026-01-02T05:00:00Z 2026-01-02T06:00:00+01:00 2026-01-02T04:00-01:00 \
        2026-01-02T05Z 2026-01-02T00:00:00.0 2026-01-02T00:00 2026-01-02T00 2026-01-02 \
        2026-01-02-05:00 1767330000; do
        asks '&since=1767330000.000000000' --since $time
    done
    asks '&since=1767330000.250000000' --since 1767330000.25
    for duration in 1h30m 1.5h 90m 5400s 5400000ms; do
        before=$(date +%s)
        now=$(($($follow --since $duration query | sed 's/.*=\(.*\)\.0*$/\1/') + 5400))
        assertTrue $duration "[ $before -le $now ] && [ $now -le $(date +%s) ]"
    done
}

test_a_bad_since_or_tail_is_refused() {
    for time in 1d 10M m 1h30 1e3s '10 m' yesterday 2026-02-30 2026-01-02T3 2026-01-02T03: \
        '2026-01-02 03:04:05' '2026-01-02T03:04:05Z x' 01/02/2026 1767330000000 -9999999h; do
        run 2 $follow --since "$time" query
        mentions "$tmp/err" "not '$time'"
    done
    for count in '' ten 5x 1.5; do run 2 $follow --tail "$count" query; done
}

test_a_name_may_start_with_a_slash() {
    run 0 $follow /logs-no-newline-local
    holds "$tmp/out" '/logs-no-newline-local | one\n/logs-no-newline-local | two\n'
    run 1 $follow '' / ..
    assertEquals 3 "$(grep -c "not a container's name" "$tmp/err")"
}

test_an_http_error_keeps_its_status_and_4_kib_of_its_message() {
    run 1 $follow wordy-2048
    holds "$tmp/err" "unmux-follow: wordy-2048: $(printf %2047s '' | tr ' ' w)! (HTTP 500)\n"
    run 1 $follow wordy-99999
    holds "$tmp/err" "unmux-follow: wordy-99999: $(printf %4096s '' | tr ' ' w) (HTTP 500)\n"
}

test_every_line_of_a_report_is_labelled() {
    run 1 $follow broken
    holds "$tmp/err" 'unmux-follow: broken: daemon error: one\nunmux-follow: broken: daemon error: two\n'
    run 1 $follow proxied
    holds "$tmp/err" 'unmux-follow: proxied: Bad\nunmux-follow: proxied: Gateway %%s (HTTP 502)\n'
    run 1 $follow "$(printf 'a\nb')"
    holds "$tmp/err" 'unmux-follow: a?b: No such container: a\nunmux-follow: a?b: b (HTTP 404)\n'
    run 0 $follow "$(printf 'sized-1-\nb')"
    holds "$tmp/out" 'sized-1-?b | x\nsized-1-?b | next\n'
}

test_a_line_as_long_as_the_buffer_is_one_line() {
    for case in sized-262143:2 sized-262144:2 sized-262145:3 sized-524288:3 ttysized-262143:2 \
        ttysized-262144:2; do
        name=${case%:*}
        run 0 $follow "$name"
        assertEquals "$name" "${case#*:}" "$(grep -c '' "$tmp/out")"
        assertEquals "$name" $((${name#*-} + 1)) "$(tr -cd x <"$tmp/out" | wc -c)"
    done
}

test_an_unfinished_line_is_shown_after_a_silence() {
    stamp=2026-01-02T03:04:05.000000006Z
    $follow -t prompt >"$tmp/both" 2>&1 &
    eventually grep -q 50% "$tmp/both"
    run 0 $follow answer
    wait $!
    holds "$tmp/both" "prompt | $stamp Name: \nprompt | $stamp 50%%\nprompt | $stamp me\n"
}

test_it_raises_its_limit_on_open_files_or_names_it() {
    # shellcheck disable=SC2046 # a list of names
    run 0 prlimit --nofile=1024:2048 $follow $(seq -f crowd-1100-%g 1100)
    assertEquals 1100 "$(sort -u "$tmp/out" | grep -c '| here$')"
    # shellcheck disable=SC2046
    run 1 prlimit --nofile=32:32 $follow $(seq -f linger-%g 40)
    assertEquals 40 "$(cat "$tmp/out" "$tmp/err" | grep -c '| here$\|limit of 32 open files')"
}

test_make_installs_it_once_it_is_built() {
    run 0 make install PREFIX="$tmp/prefix"
    run 0 "$tmp/prefix/bin/unmux-follow" logs-interleaved
    same "$tmp/prefix/share/man/man1/unmux-follow.1" hosts/follow/unmux-follow.1
    run 0 make uninstall PREFIX="$tmp/prefix"
    assertEquals '' "$(find "$tmp/prefix" -type f)"
}

test_reattach_reports_an_outage_once_and_ends_when_the_container_is_removed() {
    run 0 $follow --reattach outage
    holds "$tmp/out" 'outage | one\noutage | two\n'
    assertEquals 1 "$(grep -c '' "$tmp/err")"
    mentions "$tmp/err" 'outage: lost the daemon'
}

test_reattach_gives_up_where_waiting_cannot_help() {
    for fault in 'gone: No such container' 'vanishing: No such container' \
        'error-driver-none: configured logging driver' 'logs-error-local: daemon error' \
        'framed-logs-tty-colour: unknown stream'; do
        run 1 timeout 60 $follow --reattach "${fault%%:*}"
        mentions "$tmp/err" "unmux-follow: $fault"
    done
}

test_reattach_loses_and_repeats_no_line_of_random_logs() {
    node tests/live/reattach.js >"$tmp/out" 2>&1 || fail "$(head -n 60 "$tmp/out")"
}

test_a_daemon_that_never_answers_is_reported_but_a_quiet_log_is_not() {
    wait "$slow"
    assertEquals 1 $?
    holds "$tmp/slow.out" 'quiet | at last\n'
    for name in deaf mute; do
        mentions "$tmp/slow.err" "$name: the daemon at $tmp/mock.sock did not answer in 10 s"
    done
}

# shellcheck source=/dev/null
. shunit2
