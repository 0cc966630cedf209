#!/bin/sh
# The manual's libcurl program, against a server of files. LD_LIBRARY_PATH may choose the libcurl.
. tests/common.sh

oneTimeSetUp() {
    cd "$tmp" || return
    "$top/build/unmux-gen" logs --size 500K --expect-stdout small.1 --expect-stderr small.2 >small
    "$top/build/unmux-gen" logs --size 20M --expect-stdout large.1 --expect-stderr large.2 >large
    printf '\1\0\0\0\0\0\0\4last' >last
    LD_LIBRARY_PATH='' node "$top/tests/recipes/server.js" &
    server=$!
    eventually test -S socket
    cd "$top" || return
}

setUp() {
    cd "$tmp" || return
}

oneTimeTearDown() {
    [ ! -d "$tmp" ] || kill "$server"
    cd "$top" && rm -rf "$tmp"
}

# Usage: build SED-SCRIPT [FLAG...]
build() {
    code_block c "$top/docs/recipe-libcurl.md" | sed "$1" >logs.c
    shift
    run 0 cc -I"$top/kernel" "$@" -o logs logs.c "$top/tests/recipes/count_turns.c" \
        "$top/build/libunmux.a" -lcurl -levent -Wl,--wrap=unmux_queue_turn_for
}

# Usage: fetch STATUS PATH...
fetch() {
    wanted=$1
    shift
    for path; do
        shift
        set -- "$@" "http://docker/$path"
    done
    run "$wanted" /usr/bin/time -q -o peak -f %M timeout 60 ./logs socket "$@"
    sed -i '/no version information/d' err # the loader's, on a libcurl that is not the system's
    read -r turns polls <counts
}

# With turns this short, the server is far faster than the sink.
test_a_backlog_is_printed_whole_in_flat_memory() {
    build s/UNMUX_TURN_NS/2000/
    fetch 0 small
    same out small.1
    same err small.2
    small=$(cat peak)
    fetch 0 large
    same out large.1
    same err large.2
    assertTrue "from $small to $(cat peak) KiB" "[ $(cat peak) -le $((small + 4096)) ]"
}

test_turns_and_polls_alternate_among_60_backlogs() {
    build '' -fsanitize=address
    # shellcheck disable=SC2046 # a list
    fetch 0 $(yes small | head -n 60)
    assertEquals 'turns to a poll, and polls to a turn' '1 1' "$turns $polls"
    assertEquals $((60 * $(cat small.1 small.2 | wc -c))) "$(cat out err | wc -c)"
}

test_the_count_would_show_a_loop_that_does_not_poll() {
    build '/never poll/s/event_add.*/event_active(turn, 0, 0);/'
    fetch 0 small small small
    assertTrue "$turns turns" "[ $turns -gt 1 ]"
}

test_an_end_that_comes_alone_delivers_the_last_line() {
    build ''
    fetch 0 'last?late'
    holds out last
}

test_a_log_that_ends_badly_is_named_and_spares_the_others() {
    build '' -fsanitize=address
    printf '\1\0' | cat last - >short
    printf '\3\0\0\0\0\0\0\0' | cat last - >sorry
    printf x | cat last - small >bad
    for fault in 'last?cut:transfer closed' 'short:inside a frame' 'sorry:daemon reported' \
        'bad:bad frame header'; do
        fetch 1 "${fault%:*}" 'last?late'
        holds out lastlast
        mentions err "http://docker/${fault%:*}: "
        mentions err "${fault#*:}"
    done
    fetch 1 absent
    mentions err 404
    run 1 ./logs no-socket http://docker/last
    mentions err onnect
}

# shellcheck source=/dev/null
. shunit2
