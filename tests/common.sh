# shellcheck shell=sh
# What the shunit2 tests share. They run from the top of the tree; $tmp is theirs to fill.
top=$PWD
# shellcheck disable=SC2034 # for the tests
captures=$top/corpus/captures
tmp=$(mktemp -d)

oneTimeTearDown() {
    cd "$top" && rm -rf "$tmp"
}

# Runs a command, keeping its output in $tmp/out and $tmp/err, and checks its exit status.
run() {
    wanted=$1
    shift
    "$@" >"$tmp/out" 2>"$tmp/err"
    status=$?
    assertEquals "status of $*: $(tail -c 1000 "$tmp/err")" "$wanted" $status
}

# Checks that a file holds exactly the bytes of a printf format.
holds() {
    # shellcheck disable=SC2059 # the format is the test's own
    printf "$2" | cmp -s - "$1" || fail "$1 holds '$(head -c 300 "$1" | cat -v)', not '$2'"
}

same() {
    cmp -s "$1" "$2" || fail "$1 differs from $2"
}

mentions() {
    grep -qaF -e "$2" "$1" || fail "'$2' is not in: $(head -c 1000 "$1")"
}

# Waits up to a minute for a command to succeed.
eventually() {
    for _ in $(seq 1200); do
        "$@" && return
        sleep 0.05
    done
    fail "never true: $*"
}

# Checks that a command splits a real capture, given through a pipe.
decodes_a_capture() {
    # shellcheck disable=SC2002 # an event loop cannot watch a file
    cat "$captures/d20-exec-interleaved.bin" | "$@" >"$tmp/out" 2>"$tmp/err"
    assertEquals "status of $*" 0 $?
    same "$tmp/out" "$captures/d20-exec-interleaved.stdout"
    same "$tmp/err" "$captures/d20-exec-interleaved.stderr"
}

# Usage: code_block LANGUAGE PAGE [NUMBER]
code_block() {
    awk -v fence="\`\`\`$1" -v wanted="${3:-1}" \
        '/^```/ { inside = $0 == fence && ++seen == wanted; next } inside' "$2"
}

# Copies the sources to $tmp/tree and goes there, so that a test's results replace nobody's.
enter_a_copy() {
    unset MAKEFLAGS MAKELEVEL
    mkdir "$tmp/tree" && tar -c --exclude=./build --exclude=./.git . | tar -x -C "$tmp/tree" &&
        cd "$tmp/tree" || exit
}
