#!/bin/sh
# Usage: dockerd.sh [--required] COMMAND...
# Runs a command with DOCKER_HOST set to a private dockerd that has the image "busybox-local". The
# daemon touches no network setting, and is gone afterwards. Where none can run, this says why,
# and with --required fails.
# Its ID is in the file $DAEMON_PIDFILE, and if the command kills it, it starts again.
daemon=dockerd
# shellcheck source=bench/daemons/common.sh
. "$(dirname "$0")/common.sh"

clean_up() {
    stop_daemon "$supervisor"
    # A daemon that a test has killed leaves its containerd, and its mounts.
    [ ! -s "$state/run/containerd/containerd.pid" ] ||
        pkill -F "$state/run/containerd/containerd.pid" -f "$state" || true
    remove_state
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

prepare_daemon $supervisor
"$@"
