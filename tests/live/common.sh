# shellcheck shell=sh
# What the tests against a real daemon share. $FOLLOW names another build of the follower.
: "${DAEMON_PIDFILE:?run this through a script in bench/daemons}"
. tests/common.sh
follow=${FOLLOW:-build/unmux-follow}

# Usage: start NAME SCRIPT [DOCKER OPTION]...
start() {
    name=$1 script=$2
    shift 2
    docker run -d --network none --pids-limit 100 --name "$name" "$@" busybox-local \
        sh -c "$script" >/dev/null
}

# Usage: reattach NAME [FLAG]...
reattach() {
    timeout 300 "$follow" --reattach "$@" >"$tmp/$1.out" 2>"$tmp/$1.err" &
    echo $! >"$tmp/$1.pid"
}

has_lines() {
    [ "$(grep -c '' "$tmp/$1.out")" -ge "$2" ]
}
