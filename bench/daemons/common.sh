# shellcheck shell=sh
# What the scripts that run a command against a private daemon share. Each sets $daemon first.
set -eu
required=
[ "$1" != --required ] || { required=1 && shift; }

skip() {
    [ -z "$required" ] || { echo "Cannot run a private ${daemon:?}: $1" >&2 && exit 1; }
    echo "SKIPPED the tests against a real daemon: $1"
    exit 0
}

[ "$(id -u)" = 0 ] || skip "$daemon needs root"
command -v docker >/dev/null || skip "there is no docker client (since Debian 13, in docker-cli)"

state=$(mktemp -d /tmp/unmux.XXXXXX) # short, since it holds unix sockets
export DOCKER_HOST="unix://$state/socket" DOCKER_CONFIG="$state/client" DAEMON_PIDFILE="$state/pid"
unset DOCKER_CONTEXT DOCKER_TLS DOCKER_TLS_VERIFY DOCKER_CERT_PATH
PATH=/usr/bin:$PATH:/usr/sbin # the client that came with dockerd
trap 'exit 1' INT TERM

# Usage: stop_daemon PID
stop_daemon() {
    docker ps -aq 2>/dev/null | xargs -r docker rm -f >/dev/null || true
    kill "$1" 2>/dev/null || true
    wait "$1" || true
}

remove_state() {
    awk -v state="$state/" 'index($2, state) == 1 { print $2 }' /proc/mounts | sort -r | xargs -r umount -l
    rm -rf "$state"
}

# Usage: prepare_daemon PID
# Waits for the daemon, and gives it the image "busybox-local".
prepare_daemon() {
    tries=300
    until docker version >/dev/null 2>&1; do
        if ! kill -0 "$1" 2>/dev/null || [ $((tries -= 1)) = 0 ]; then
            skip "$daemon did not start: $(tail -n 1 "$state/log")"
        fi
        sleep 0.1
    done
    mkdir -p "$state/image/bin"
    cp /bin/busybox "$state/image/bin"
    for command in sh sed seq sleep head taskset tr true; do ln -s busybox "$state/image/bin/$command"; done
    tar -C "$state/image" -c . | docker import - busybox-local >/dev/null
    docker run --rm --network none --pids-limit 100 busybox-local true 2>"$state/refusal" ||
        skip "containers do not run here: $(cat "$state/refusal")"
}
