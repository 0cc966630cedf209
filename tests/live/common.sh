# shellcheck shell=sh
# What the follower's tests against the mock daemon share. $FOLLOW names another build to test.
. tests/common.sh
export DOCKER_HOST="unix://$tmp/mock.sock"
unset DOCKER_TLS DOCKER_TLS_VERIFY DOCKER_CERT_PATH DOCKER_CONFIG
# shellcheck disable=SC2034 # for the tests
follow=${FOLLOW:-build/unmux-follow}

start_mock() {
    node tests/live/mock-daemon.js "$tmp" &
    mock=$!
    eventually test -S "$tmp/mock.sock"
}

oneTimeTearDown() {
    [ -z "$mock" ] || kill "$mock"
    mock=
    rm -rf "$tmp"
}

# Checks that the lines labelled $2 in the file $1 are that capture's stdout.
has_log() {
    sed -n "s/^$2 | //p" "$1" >"$tmp/log"
    same "$tmp/log" "$captures/d20-$2.stdout"
}
