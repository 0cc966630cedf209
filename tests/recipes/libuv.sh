#!/bin/sh
# The manual's libuv program.
. tests/common.sh
capture=$captures/d20-exec-interleaved

oneTimeSetUp() {
    code_block c docs/recipe-libuv.md >"$tmp/split.c"
    cc -fsanitize=address -Ikernel -o "$tmp/split" "$tmp/split.c" build/libunmux.a -luv
}

test_it_decodes_a_pipe() {
    decodes_a_capture "$tmp/split"
}

test_it_decodes_a_file() {
    run 0 "$tmp/split" <"$capture.bin"
    same "$tmp/out" "$capture.stdout"
    build/unmux-gen logs --size 2M --expect-stdout "$tmp/want" >"$tmp/saved"
    run 0 "$tmp/split" /dev/null "$tmp/saved"
    same "$tmp/out" "$tmp/want"
}

test_what_it_cannot_read_or_write_is_named() {
    run 1 "$tmp/split" "$tmp"
    mentions "$tmp/err" "$tmp: Is a directory"
    run 1 "$tmp/split" "$tmp/absent"
    mentions "$tmp/err" 'absent: No such file'
    "$tmp/split" "$capture.bin" >/dev/full 2>"$tmp/err"
    assertEquals 1 $?
    mentions "$tmp/err" 'stdout: No space'
}

test_a_log_that_ends_badly_is_reported_and_loses_nothing() {
    for fault in '\11bad:bad frame header' '\3\0\0\0\0\0\0\1!:daemon reported' '\1\0:inside a frame'; do
        # shellcheck disable=SC2059 # the fault is a format
        printf "\1\0\0\0\0\0\0\1a${fault%:*}" | "$tmp/split" >"$tmp/out" 2>"$tmp/err"
        assertEquals "status on $fault" 1 $?
        holds "$tmp/out" a
        mentions "$tmp/err" "${fault#*:}"
    done
}

# shellcheck source=/dev/null
. shunit2
