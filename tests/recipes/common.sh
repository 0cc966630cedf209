# shellcheck shell=sh
# What the examples' tests share. They run in $tmp, on the examples as built with sanitizers.
. tests/common.sh
# shellcheck disable=SC2034 # for the tests
examples=${EXAMPLES:-$top/build/tests/examples}
server=

setUp() {
    cd "$tmp" || return
}

# Starts server.js, on a few logs. LD_LIBRARY_PATH may choose the examples' libcurl.
start_server() {
    cd "$tmp" || return
    "$top/build/unmux-gen" logs --size 500K --expect-stdout small.1 --expect-stderr small.2 >small
    "$top/build/unmux-gen" logs --size 20M --expect-stdout large.1 --expect-stderr large.2 >large
    printf '\1\0\0\0\0\0\0\4last' >last
    printf '\1\0' | cat last - >short
    printf '\3\0\0\0\0\0\0\4oops' | cat last - >sorry
    printf x | cat last - small >bad
    LD_LIBRARY_PATH='' node "$top/tests/recipes/server.js" &
    server=$!
    eventually test -S socket
    cd "$top" || return
}

oneTimeTearDown() {
    [ -z "$server" ] || kill "$server"
    server=
    cd "$top" && rm -rf "$tmp"
}

# Prints the command that the manual gives for an example.
manual_command() {
    grep "^build/examples/$1 " "$top/docs/examples.md" | sed "s|^build/examples|$examples|"
}

# Checks that a command, given a pipe, leaves the flags of the descriptors that it shares alone.
leaves_shared_descriptors_alone() {
    flags='grep -h flags /proc/self/fdinfo/0 /proc/self/fdinfo/3'
    printf '\1\0\0\0\0\0\0\3hi\n' | {
        $flags 3>&1 >before
        "$@"
        $flags 3>&1 >after
    } | cat >out
    mentions out hi
    mentions before flags
    same before after
}

# Runs a command on a file of two lines, of which the caller has read the first.
run_on_a_half_read_file() {
    printf '\1\0\0\0\0\0\0\4one\n\1\0\0\0\0\0\0\4two\n' >half-read
    {
        dd bs=12 count=1 status=none of=/dev/null
        run 0 "$@"
    } <half-read
}

# Usage: fails_on_a_full_disk STATUS COMMAND...
fails_on_a_full_disk() {
    wanted=$1
    shift
    timeout 60 "$@" >/dev/full 2>err
    assertEquals "status of $*" "$wanted" $?
    mentions err 'stdout: No space left'
}
