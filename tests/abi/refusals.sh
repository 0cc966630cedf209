#!/bin/sh
# `make abi-check` and `make abi-baseline`, on changes planted in a repository of the test's own.
. tests/common.sh
unset MAKEFLAGS MAKELEVEL

setUp() {
    cd "$top" && rm -rf "$tmp/tree" && mkdir -p "$tmp/tree/tests" || exit
    cp -R kernel "$tmp/tree" && cp -R tests/abi "$tmp/tree/tests" && cd "$tmp/tree" || exit
    { grep '^VERSION' "$top/.make/common.mk" && echo 'include tests/abi/rules.mk'; } >Makefile
    git init -q -b main
    commit
}

commit() {
    git add -A && git -c user.name=test -c user.email=test@localhost commit -q -m change
}

# Usage: refuses HEADER SED_SCRIPT SHOWN
refuses() {
    sed -i "$2" "kernel/$1"
    for goal in abi-check abi-baseline; do
        run 2 make -s $goal
        mentions "$tmp/out" "$3"
        mentions "$tmp/err" 'new minor version'
    done
}

test_a_new_private_field_is_refused() {
    refuses unmux.h 's/^} unmux_decoder;/char planted_;\n&/' planted_
}

test_fields_that_trade_places_are_refused() {
    refuses unmux_lines.h 's/unmux_line_buffer out, err;/unmux_line_buffer err, out;/' 'err, out'
}

test_a_renumbered_enumerator_is_refused() {
    refuses unmux_pump.h 's/^ *UNMUX_CLOSE_CLEAN,/UNMUX_PLANTED, &/' UNMUX_PLANTED
}

test_a_changed_macro_is_refused() {
    refuses unmux_drain.h 's/\(define UNMUX_TURN_FRAMES\) .*/\1 7/' 'UNMUX_TURN_FRAMES 7'
}

test_a_changed_inline_function_is_refused() {
    refuses unmux.h 's/a << 24/a << 23/' 'a << 23'
}

test_a_new_function_is_refused() {
    refuses unmux_time.h 's/^bool unmux_parse_time/void unmux_planted(void);\n&/' unmux_planted
}

test_a_change_is_refused_without_git_too() {
    rm -rf .git
    run 0 make -s abi-check
    test_a_changed_macro_is_refused
}

test_a_record_that_was_remade_and_committed_is_refused() {
    sed -i 's/a << 24/a << 23/' kernel/unmux.h tests/abi/*.txt
    commit
    run 2 make -s abi-check
    mentions "$tmp/out" 'a << 23'
    rm tests/abi/*.txt
    commit
    run 2 make -s abi-baseline
}

test_a_patch_release_may_change_comments_and_sources() {
    sed -i -e '/define UNMUX_RELEASE_/s/[0-9]*)$/99)/' -e 's|^} unmux_decoder;|/* a\n * b */ &|' \
        kernel/unmux.h
    echo 'void unmux_planted_(void) {}' >>kernel/unmux.c
    run 0 make -s abi-check
}

test_a_new_minor_version_gets_a_new_record() {
    sed -i -e '/define UNMUX_RELEASE_/s/ as(.*/ as(7, 31, 2)/' -e 's/a << 24/a << 23/' kernel/unmux.h
    run 2 make -s abi-check
    mentions "$tmp/err" 'make abi-baseline'
    run 0 make -s abi-baseline
    commit
    run 0 make -s abi-check
    assertEquals tests/abi/7.31.txt "$(echo tests/abi/*.txt)"
}

# shellcheck source=/dev/null
. shunit2
