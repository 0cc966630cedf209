#!/bin/sh
# What depends most on libcurl: pausing, ending and repeating transfers, crowds of them, and TLS.
# shellcheck disable=SC2086 # $follow is a plain path
. tests/live/common.sh

# One certificate is the authority, the daemon's and the client's.
make_certificate() {
    mkdir -p "$1"
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=${1##*/}" \
        -addext subjectAltName=IP:127.0.0.1 -keyout "$1/key.pem" -out "$1/cert.pem" 2>/dev/null
    cp "$1/cert.pem" "$1/ca.pem"
}

oneTimeSetUp() {
    make_certificate "$tmp"
    start_mock
    plain=tcp://127.0.0.1:$(cat "$tmp/http.port")
    secure=tcp://127.0.0.1:$(cat "$tmp/https.port")
}

test_a_slow_reader_loses_nothing_even_of_a_log_that_is_cut() {
    $follow exec-seq20000 follow-daemon-killed 2>&1 | { sleep 0.5 && cat; } >"$tmp/both"
    has_log "$tmp/both" exec-seq20000
    sed -n 's/^follow-daemon-killed | //p' "$tmp/both" | tr -d '\n' >"$tmp/log"
    same "$tmp/log" "$captures/d20-follow-daemon-killed.stdout"
}

# Usage: floods LINES [VARIABLE]...
floods() {
    lines=$1
    shift
    env "$@" /usr/bin/time -f %M -o "$tmp/peak" $follow "flood-$lines" | { sleep 1 && cat; } |
        awk '{ wrong += $3 != NR } END { print NR, wrong }' >"$tmp/out"
    holds "$tmp/out" "$lines 0\n"
    assertTrue "$(cat "$tmp/peak") KiB" "[ '$(cat "$tmp/peak")' -lt 24000 ]"
}

test_a_long_log_behind_a_reader_that_waits_comes_whole_in_flat_memory() {
    floods 900000
    floods 300000 DOCKER_HOST="$secure" DOCKER_TLS_VERIFY=1 DOCKER_CERT_PATH="$tmp"
}

test_reattach_reports_an_outage_once_and_ends_when_the_container_is_removed() {
    run 0 $follow --reattach outage
    holds "$tmp/out" 'outage | one\noutage | two\n'
    assertEquals 1 "$(grep -c '' "$tmp/err")"
    mentions "$tmp/err" 'outage: lost the daemon'
}

test_it_raises_its_limit_on_open_files_or_names_it() {
    # shellcheck disable=SC2046 # a list of names
    run 0 timeout 60 prlimit --nofile=1024:2048 $follow $(seq -f crowd-1100-%g 1100)
    assertEquals 1100 "$(sort -u "$tmp/out" | grep -c '| here$')"
    # shellcheck disable=SC2046
    run 1 prlimit --nofile=32:32 $follow $(seq -f linger-%g 40)
    assertEquals 40 "$(cat "$tmp/out" "$tmp/err" | grep -c '| here$\|limit of 32 open files')"
}

test_tcp_is_plain_only_if_no_variable_asks_for_tls() {
    run 0 env DOCKER_HOST="$plain" http_proxy="$secure" $follow exec-seq20000
    has_log "$tmp/out" exec-seq20000
    for variable in DOCKER_TLS=1 DOCKER_TLS_VERIFY=1 DOCKER_CERT_PATH="$tmp"; do
        run 0 env DOCKER_HOST="$secure" DOCKER_CONFIG="$tmp" "$variable" $follow exec-seq20000
        has_log "$tmp/out" exec-seq20000
        run 1 env DOCKER_HOST="$plain" DOCKER_CONFIG="$tmp" "$variable" $follow exec-seq20000
        mentions "$tmp/err" "cannot reach the daemon at https://${plain#tcp://}"
    done
}

test_tls_verifies_the_daemon_by_the_given_authority() {
    make_certificate "$tmp/other"
    cp "$tmp/cert.pem" "$tmp/key.pem" "$tmp/other"
    set -- env DOCKER_HOST="$secure" DOCKER_CERT_PATH="$tmp/other"
    run 1 "$@" DOCKER_TLS_VERIFY=1 $follow logs-interleaved
    mentions "$tmp/err" certificate
    run 0 "$@" DOCKER_TLS=1 $follow logs-interleaved
    rm "$tmp/other/ca.pem"
    run 1 "$@" DOCKER_TLS_VERIFY=1 $follow logs-interleaved
    mentions "$tmp/err" "$tmp/other/ca.pem"
}

test_tls_does_not_trust_the_folder_of_authorities_that_libcurl_was_built_with() {
    make_certificate "$tmp/given"
    cp "$tmp/cert.pem" "$tmp/key.pem" "$tmp/given"
    mkdir "$tmp/system" && cp "$tmp/ca.pem" "$tmp/system" && openssl rehash "$tmp/system"
    set -- env DOCKER_HOST="$secure" DOCKER_TLS_VERIFY=1 CA_FOLDER="$tmp/system" \
        LD_PRELOAD="$top/build/tests/ca_folder.so"
    run 0 "$@" DOCKER_CERT_PATH="$tmp" $follow logs-interleaved
    run 1 "$@" DOCKER_CERT_PATH="$tmp/given" $follow logs-interleaved
    mentions "$tmp/err" certificate
}

# shellcheck source=/dev/null
. shunit2
