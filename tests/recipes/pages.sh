#!/bin/sh
# What makes the manual's recipes fit to be copied.
. tests/common.sh

oneTimeSetUp() {
    for recipe in epoll libuv libcurl; do
        code_block c "docs/recipe-$recipe.md" >"$tmp/$recipe.c"
    done
}

test_the_libcurl_recipe_fits_in_120_lines() {
    mentions "$tmp/libcurl.c" curl_multi_socket_action
    assertTrue "$(wc -l <"$tmp/libcurl.c") lines" "[ $(wc -l <"$tmp/libcurl.c") -le 120 ]"
}

test_each_has_one_statement_a_line_and_no_warnings() {
    two='; *[a-z_]|(if|while) \(.*;$|else .*;$| = [^,{]* = '
    assertEquals '' "$(sed 's|/\*.*||; s/for (.*;.*;.*)/for/' "$tmp"/*.c | grep -E "$two")"
    run 0 clang -Wall -Wextra -Wconversion -Wcomma -Wno-unused-parameter -Werror -Ikernel \
        -fsyntax-only "$tmp"/*.c
}

# The shell shares both of the program's pipes, and looks at their flags after it.
test_none_changes_a_descriptor_that_it_shares() {
    flags='grep -h flags /proc/self/fdinfo/0 /proc/self/fdinfo/3'
    for recipe in epoll libuv; do
        run 0 cc -Ikernel -o "$tmp/main" "$tmp/$recipe.c" build/libunmux.a -luv
        printf '\1\0\0\0\0\0\0\3hi\n' | {
            $flags 3>&1 >"$tmp/before"
            "$tmp/main" /dev/stdin
            $flags 3>&1 >"$tmp/after"
        } | cat >"$tmp/out"
        mentions "$tmp/out" hi
        mentions "$tmp/before" flags
        same "$tmp/before" "$tmp/after"
    done
}

# shellcheck source=/dev/null
. shunit2
