#!/bin/sh
# Usage: podman.sh [--required] COMMAND...
# As dockerd.sh, for the podman that `make build/podman/bin/podman` installs from conda-forge.
# Run its containers with --network none and a --pids-limit.
daemon=podman
. bench/daemons/common.sh
programs=$PWD/build/podman/bin

mkdir -p "$state/networks" "$state/.config/containers"
echo '{"default": [{"type": "insecureAcceptAnything"}]}' >"$state/.config/containers/policy.json"
cat >"$state/containers.conf" <<END
containers.log_driver = "k8s-file"
network.network_config_dir = "$state/networks"
engine.cgroup_manager = "cgroupfs"
engine.conmon_path = ["$programs/conmon"]
engine.events_logger = "file"
engine.lock_type = "file"
engine.runtime = "$programs/runc"
END
HOME=$state CONTAINERS_CONF=$state/containers.conf PATH=$programs:$PATH "$programs/podman" \
    --root "$state/data" --runroot "$state/run" --tmpdir "$state/tmp" --storage-driver vfs \
    system service --time 0 "$DOCKER_HOST" </dev/null >"$state/log" 2>&1 &
service=$!
echo $service >"$DAEMON_PIDFILE"
trap 'stop_daemon $service; remove_state' EXIT

prepare_daemon $service
"$@"
