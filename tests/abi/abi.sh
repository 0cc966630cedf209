#!/bin/sh
# `make abi-check`, on changes planted in a copy of the tree.
. tests/common.sh
enter_a_copy
make -s abi-baseline || exit

setUp() {
    cp "$top"/kernel/*.[ch] kernel
}

# Usage: refuses FILE SED_SCRIPT CAUSE
refuses() {
    sed -i "$2" "kernel/$1"
    run 2 make -s abi-check
    mentions "$tmp/out" "$3"
    mentions "$tmp/err" 'new minor version'
}

test_a_new_private_field_is_refused() {
    refuses unmux_queue.h 's/^} unmux_node;/char planted_;\n&/' planted_
}

test_fields_that_trade_places_are_refused() {
    refuses unmux_lines.h 's/unmux_line_buffer out, err;/unmux_line_buffer err, out;/' 'offset changed'
}

test_a_renumbered_enumerator_is_refused() {
    refuses unmux_pump.h 's/^ *UNMUX_CLOSE_CLEAN,/UNMUX_PLANTED, &/' UNMUX_CLOSE_CLEAN
}

test_a_patch_release_with_a_private_function_passes() {
    sed -i '/define UNMUX_RELEASE_/s/[0-9]*)$/99)/' kernel/unmux.h
    echo 'void unmux_planted_(void) {}' >>kernel/unmux.c
    run 0 make -s abi-check
}

test_a_new_minor_version_gets_a_new_soname_and_baseline() {
    refuses unmux.h '/define UNMUX_RELEASE_/s/as(.*/as(7, 31, 2)/' libunmux.so.7.31
    cp tests/abi/libunmux.abi "$tmp/before"
    run 0 make -s abi-baseline abi-check
    mentions tests/abi/libunmux.abi "soname='libunmux.so.7.31'"
    assertFalse 'it names a folder' "grep -q \"='/\" tests/abi/libunmux.abi"
    cp "$tmp/before" tests/abi/libunmux.abi
}

# shellcheck source=/dev/null
. shunit2
