#!/bin/sh
# Usage: dockerd.sh [--required] COMMAND...
# Runs a command with DOCKER_HOST set to a private dockerd that has the image "busybox-local". The
# daemon touches no network setting, and is gone afterwards. Where none can run, this says why,
# and with --required fails.
# Its ID is in the file $DAEMON_PIDFILE, and if the command kills it, it starts again.
set -eu
required=
[ "$1" != --required ] || { required=1 && shift; }
skip() {
    [ -z "$required" ] || { echo "Cannot run a private dockerd: $1" >&2 && exit 1; }
    echo "SKIPPED the tests against a real daemon: $1"
    exit 0
}
[ "$(id -u)" = 0 ] || skip "dockerd needs root"
command -v docker >/dev/null || skip "there is no docker client (since Debian 13, in docker-cli)"

state=$(mktemp -d /tmp/unmux.XXXXXX) # short, since it holds unix sockets
export DOCKER_HOST="unix://$state/socket" DOCKER_CONFIG="$state/client" DAEMON_PIDFILE="$state/pid"
unset DOCKER_CONTEXT DOCKER_TLS_VERIFY DOCKER_CERT_PATH
PATH=/usr/bin:$PATH:/usr/sbin # the client that came with the daemon

clean_up() {
    docker ps -aq 2>/dev/null | xargs -r docker rm -f >/dev/null || true
    kill "$supervisor" 2>/dev/null || true
    wait "$supervisor" || true
    # A daemon that a test has killed leaves its containerd, and its mounts.
    [ ! -s "$state/run/containerd/containerd.pid" ] ||
        pkill -F "$state/run/containerd/containerd.pid" -f "$state" || true
    awk -v state="$state/" 'index($2, state) == 1 { print $2 }' /proc/mounts | sort -r | xargs -r umount -l
    rm -rf "$state"
}

# Version 20.10 writes a key to /etc/docker unless told otherwise. Later ones reject the setting.
case $(dockerd --version) in
*' 20.'*) printf '{"deprecated-key-path": "%s/key.json"}\n' "$state" ;;
*) echo '{}' ;;
esac >"$state/config.json"
(
    trap 'kill $! || true; wait; exit' TERM
    while :; do
        dockerd --host "$DOCKER_HOST" --config-file "$state/config.json" --pidfile "$DAEMON_PIDFILE" \
            --data-root "$state/data" --exec-root "$state/run" --storage-driver vfs \
            --bridge none --iptables=false --ip6tables=false --ip-masq=false --ip-forward=false &
        wait $! || true
        [ -d "$state/image" ] || exit # it never worked
        sleep 0.3
    done
) </dev/null >"$state/log" 2>&1 &
supervisor=$!
trap clean_up EXIT
trap 'exit 1' INT TERM

tries=300
until docker version >/dev/null 2>&1; do
    if ! kill -0 $supervisor 2>/dev/null || [ $((tries -= 1)) = 0 ]; then
        skip "dockerd did not start: $(tail -n 1 "$state/log")"
    fi
    sleep 0.1
done

mkdir -p "$state/image/bin"
cp /bin/busybox "$state/image/bin"
for command in sh sed seq sleep head taskset tr true; do ln -s busybox "$state/image/bin/$command"; done
tar -C "$state/image" -c . | docker import - busybox-local >/dev/null
docker run --rm --network none busybox-local true 2>"$state/refusal" ||
    skip "containers do not run here: $(cat "$state/refusal")"
"$@"
