#!/bin/sh
# examples/libuv.c.
. tests/recipes/common.sh
capture=$captures/d20-exec-interleaved

test_it_decodes_a_pipe() {
    decodes_a_capture "$examples/libuv"
}

test_it_decodes_a_file() {
    run 0 "$examples/libuv" <"$capture.bin"
    same out "$capture.stdout"
    "$top/build/unmux-gen" logs --size 2M --expect-stdout want >saved
    run 0 "$examples/libuv" /dev/null saved
    same out want
}

test_what_it_cannot_read_or_write_is_named() {
    run 1 "$examples/libuv" "$tmp"
    mentions err "$tmp: Is a directory"
    run 1 "$examples/libuv" absent
    mentions err 'absent: No such file'
    fails_on_a_full_disk 1 "$examples/libuv" "$capture.bin"
    "$examples/libuv" "$capture.bin" >out 2>/dev/full
    assertEquals 'status when stderr is full' 1 $?
}

test_a_log_that_ends_badly_is_reported_and_loses_nothing() {
    for fault in '\11bad:bad frame header' '\3\0\0\0\0\0\0\1!:daemon reported' '\1\0:inside a frame'; do
        # shellcheck disable=SC2059 # the fault is a format
        printf "\1\0\0\0\0\0\0\1a${fault%:*}" | "$examples/libuv" >out 2>err
        assertEquals "status on $fault" 1 $?
        holds out a
        mentions err "${fault#*:}"
    done
}

test_it_goes_on_from_where_the_caller_left_a_file() {
    run_on_a_half_read_file "$examples/libuv"
    holds out 'two\n'
}

test_it_leaves_shared_descriptors_alone() {
    leaves_shared_descriptors_alone "$examples/libuv"
}

test_the_manuals_command_works() {
    cd "$top" && run 0 sh -c "$(manual_command libuv)"
    same "$tmp/out" "$capture.stdout"
}

# shellcheck source=/dev/null
. shunit2
