#!/bin/sh
# The follower against a mock daemon that serves the captures and scripted faults.
# shellcheck disable=SC2086 # $follow is a plain path
. tests/live/common.sh

oneTimeSetUp() {
    start_mock
    # These take many seconds, so they run beside the other tests.
    # shellcheck disable=SC2046 # a list of names
    $follow $(seq -f deaf-%g 40) shy quiet >"$tmp/slow.out" 2>"$tmp/slow.err" &
    slow=$!
    timeout 100 "$follow" --reattach unreadable-99 2>"$tmp/unreadable.err" &
    unreadable=$!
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

test_the_socket_flag_wins_and_other_hosts_are_refused() {
    run 1 $follow --socket "$tmp/none.sock" web
    mentions "$tmp/err" "web: cannot reach the daemon at $tmp/none.sock: No such file"
    run 2 env DOCKER_HOST=ssh://127.0.0.1:1 $follow web
    mentions "$tmp/err" "not 'ssh://127.0.0.1:1'"
    run 2 $follow
}

# Checks what the variables $2... stand for. The program that says so connects to nothing.
resolves() {
    expected=$1
    shift
    assertEquals "$*" "$expected" "$(env -u DOCKER_HOST HOME="$tmp" "$@" build/tests/endpoint)"
}

test_docker_host_is_read_as_the_docker_client_reads_it() {
    resolves /var/run/docker.sock
    for host in '' ' ' unix://; do resolves /var/run/docker.sock DOCKER_HOST="$host"; done
    for host in /a/b unix:///a/b ' /a/b ' "$(printf '/a/b\r')"; do resolves /a/b DOCKER_HOST="$host"; done
    for host in ./a ../a; do resolves $host DOCKER_HOST=$host; done
    resolves /a DOCKER_HOST=/a DOCKER_TLS_VERIFY=1
    for host in tcp:// tcp://localhost tcp://:2375 localhost; do
        resolves http://localhost:2375 DOCKER_HOST=$host DOCKER_TLS_VERIFY=
    done
    resolves http://proxy:80/docker DOCKER_HOST=tcp://proxy:80/docker/
    resolves 'http://[::1]:2375' 'DOCKER_HOST=tcp://[::1]'
    resolves https://a:1 DOCKER_HOST=a:1 DOCKER_TLS=1
    resolves "https://a:1 $tmp/.docker/ca.pem" DOCKER_HOST=a:1 DOCKER_TLS_VERIFY=0
    resolves 'https://a:1 /c/ca.pem' DOCKER_HOST=a:1 DOCKER_TLS_VERIFY=1 DOCKER_CONFIG=/c
    resolves 'https://a:1 /p/ca.pem' DOCKER_HOST=a:1 DOCKER_CERT_PATH=/p DOCKER_CONFIG=/c
    for host in ssh://a http://a fd:// tcp://a:b tcp://a:99999 'tcp://a b'; do
        resolves refused DOCKER_HOST="$host"
    done
    run 0 env DOCKER_HOST="$tmp/mock.sock" $follow logs-interleaved
    has_log "$tmp/out" logs-interleaved
}

test_a_shared_pipe_stays_blocking_and_its_lines_do_not_mix() {
    { $follow flood-20000 & seq 30000 | dd bs=1 status=none || echo failed; wait; } |
        { sleep 0.3 && cat; } >"$tmp/out"
    assertEquals 20000 "$(grep -c 'flood-20000 | [0-9]* x\{90\}$' "$tmp/out")"
    seq 30000 >"$tmp/wanted"
    sed -z 's/flood-20000 | [0-9]* x*\n//g' "$tmp/out" >"$tmp/others"
    same "$tmp/others" "$tmp/wanted"
}

test_a_signal_ends_it_on_a_whole_line() {
    mkfifo "$tmp/pipe"
    for case in TERM:143:90 INT:130:90 HUP:129:5000 TERM:143:100000; do
        width=${case##*:}
        env --default-signal=INT $follow "flood-0-$width" >"$tmp/pipe" &
        {
            dd bs=1000 count=333 iflag=fullblock status=none
            sleep 0.1
            kill -s "${case%%:*}" $!
            cat
        } <"$tmp/pipe" >"$tmp/out"
        wait $! 2>/dev/null
        assertEquals "$case" "${case%%:*}:$?:$width"
        assertEquals "$case" $((width + 1)) "$(tail -n 1 "$tmp/out" | cut -d' ' -f4 | wc -c)"
        assertEquals "$case" '' "$(tail -c 1 "$tmp/out")"
    done
}

# Lines are counted, not timed: at 1 MB/s, 2,500 of these take 0.26 s. The pipe holds 600.
test_a_quiet_line_waits_for_little_more_than_the_pipe_beside_50_floods() {
    # shellcheck disable=SC2046 # a list of names
    timeout 60 $follow $(seq -f flood-0-90-%g 50) prompt 2>/dev/null | {
        sed -n '/^prompt/q'
        head -c 3000000 >/dev/null
        $follow answer
        sleep 0.2
        grep -n -m 1 '^prompt | .*me$' | cut -d: -f1 >"$tmp/position"
    }
    assertTrue "it was line $(cat "$tmp/position")" "[ $(cat "$tmp/position") -lt 2500 ]"
}

test_fragments_that_are_stamped_anew_are_one_line() {
    for name in journald podman; do
        run 0 $follow -t $name
        holds "$tmp/out" "$name | 2026-01-02T03:04:05.000000006Z $(printf %16384s '' | tr ' ' x)y\n"
    done
    run 0 $follow -t restamped
    assertEquals 'with other drivers, a new time is a new line' 2 "$(grep -c '' "$tmp/out")"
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

test_make_installs_it_once_it_is_built() {
    [ $follow = build/unmux-follow ] || return 0
    run 0 make install PREFIX="$tmp/prefix"
    run 0 "$tmp/prefix/bin/unmux-follow" logs-interleaved
    same "$tmp/prefix/share/man/man1/unmux-follow.1" programs/follow/unmux-follow.1
    run 0 make uninstall PREFIX="$tmp/prefix"
    assertEquals '' "$(find "$tmp/prefix" -type f)"
}

test_reattach_gives_up_where_waiting_cannot_help() {
    for fault in 'gone: No such container' 'vanishing: No such container' \
        'error-driver-none: configured logging driver' 'logs-error-local: daemon error' \
        'framed-logs-tty-colour: unknown stream'; do
        run 1 timeout 60 $follow --reattach "${fault%%:*}"
        mentions "$tmp/err" "unmux-follow: $fault"
    done
}

test_a_daemon_that_never_answers_is_reported_but_a_quiet_log_is_not() {
    wait "$slow"
    assertEquals 1 $?
    sort "$tmp/slow.out" >"$tmp/out"
    holds "$tmp/out" 'quiet | at last\nshy | at last\n'
    assertEquals 40 "$(grep -c "deaf-.*: the daemon at $tmp/mock.sock did not answer in 10 s" "$tmp/slow.err")"
}

test_reattach_retries_a_500_for_a_log_but_not_for_ever() {
    run 0 timeout 60 $follow --reattach unreadable-3
    holds "$tmp/out" 'unreadable-3 | one\n'
    wait "$unreadable"
    assertEquals 1 $?
    tail -n 1 "$tmp/unreadable.err" >"$tmp/err"
    holds "$tmp/err" 'unmux-follow: unreadable-99: failed to obtain logs (HTTP 500)\n'
}

# shellcheck source=/dev/null
. shunit2
