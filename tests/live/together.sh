#!/bin/sh
# Usage: together.sh all|brief FOLLOWER...
# Runs the tests of each build of the follower. They mostly wait, so they run side by side.
extent=$1
shift
logs=$(mktemp -d)
jobs=
count=0

start() {
    count=$((count + 1))
    (echo "== $FOLLOW: $*" && exec "$@") >"$logs/$count" 2>&1 &
    jobs="$jobs $!:$count"
}

for FOLLOW; do
    export FOLLOW
    start sh tests/live/transfers.sh
    start node tests/live/reattach.js
    [ "$extent" = all ] || continue
    start sh tests/live/mock.sh
    start node tests/live/fairness.js
    start node tests/live/lifecycle.js
    start sh bench/daemons/dockerd.sh sh tests/live/daemon.sh
done

status=0
for job in $jobs; do
    wait "${job%:*}" || status=1
    cat "$logs/${job#*:}"
done
rm -r "$logs"
exit $status
