#!/bin/sh
# The filter on every recorded stream: whole, and a byte at a time with flaky I/O.
. tests/common.sh

check_capture() {
    filter=$1 name=$2 end=$3
    stdout=$captures/$name.stdout
    set -- --stderr "$tmp/stderr" "$captures/$name.bin"
    case $name in
    *-tty-lookalike | *-tty-short-ctl) set -- --raw "$@" ;; # ambiguous by design
    *-cut-payload) # the expected file holds whole frames only
        { cat "$stdout" && printf 1; } >"$tmp/with-cut"
        stdout=$tmp/with-cut
        ;;
    esac
    case $end in
    clean | raw) run 0 "$filter" "$@" && holds "$tmp/err" '' ;;
    truncated) run 4 "$filter" "$@" ;;
    daemon-error) run 5 "$filter" "$@" && mentions "$tmp/err" 'Error grabbing logs' ;;
    not-a-stream) # an HTTP error's body: auto mode shows it, and framed mode rejects it
        run 0 "$filter" "$@"
        same "$tmp/out" "$captures/$name.bin"
        run 3 "$filter" --framed "$@"
        ;;
    *) fail "$name has the unknown end state $end" ;;
    esac
    same "$tmp/out" "$stdout"
    same "$tmp/stderr" "$captures/$name.stderr"
}

check_all() {
    sed 1d "$captures/MANIFEST.tsv" | cut -f1,5 >"$tmp/list"
    assertEquals "$(find "$captures" -name '*.bin' | wc -l)" "$(wc -l <"$tmp/list")"
    while read -r name end; do check_capture "$1" "$name" "$end"; done <"$tmp/list"
}

test_every_capture_gives_its_output_and_end_state() {
    check_all build/tests/unmux
}

test_a_byte_at_a_time_gives_the_same() {
    check_all build/tests/unmux-flaky
}

test_whole_http_responses_with_frames_are_malformed() {
    for name in attach attach-upgrade exec exec-failure exec-upgrade follow-timeout \
        logs-corrupt-json-file logs-error-local logs-interleaved logs-timestamps; do
        for filter in build/tests/unmux build/tests/unmux-flaky; do
            run 3 $filter "$captures/http/d20-$name.http"
            mentions "$tmp/err" 'curl -i'
        done
    done
}

# Checks that each line of $1 starts with the prefix $2, and that the rest is the file $3.
check_lines() {
    assertEquals "lines without a prefix in $3" 0 "$(grep -acvE "^$2" "$1")"
    sed -E "s/^$2//" "$1" >"$tmp/text"
    same "$tmp/text" "$3"
}

test_prefixed_captures_give_one_prefix_per_line_and_the_text_printed() {
    for file in "$captures"/*timestamps.bin "$captures"/*details.bin "$captures"/*details-none.bin; do
        flags='' prefix='' plain=${file%-timestamps.bin}
        case $file in *timestamps*) flags=--timestamps prefix='2026-[-0-9T:.]{24}Z ' ;; esac
        case $file in *details*) flags="$flags --details" prefix="${prefix}[^ ]* " ;; esac
        case $file in
        *details* | *logs-timestamps*) plain=$captures/d20-logs-interleaved ;;
        *tty*) plain=$captures/d20-logs-tty-colour ;;
        esac
        for filter in build/tests/unmux build/tests/unmux-flaky; do
            # shellcheck disable=SC2086 # a list of flags
            run 0 $filter $flags "$file"
            check_lines "$tmp/out" "$prefix" "$plain.stdout"
            check_lines "$tmp/err" "$prefix" "$plain.stderr"
        done
    done
}

test_split_stamps_cuts_no_line_that_dockerd_stamped() {
    for file in "$captures"/d20-*json-file-timestamps.bin; do
        build/unmux --timestamps --stderr - "$file" >"$tmp/joined"
        run 0 build/tests/unmux --split-stamps --stderr - "$file"
        same "$tmp/out" "$tmp/joined"
    done
}

test_split_stamps_restores_the_newlines_that_the_local_driver_dropped() {
    for name in long-nl exact16k; do
        run 0 build/tests/unmux --split-stamps "$captures/d20-logs-$name-local-timestamps.bin"
        check_lines "$tmp/out" '2026-[-0-9T:.]{24}Z ' "$captures/d20-logs-$name-json-file.stdout"
    done
}

# shellcheck source=/dev/null
. shunit2
