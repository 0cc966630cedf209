#!/bin/sh
# Usage: machine.sh bench|fuzz
# Describes this machine, and the tools behind those results, as CSV.
set -eu
row() {
    printf '%s,"%s"\n' "$1" "$(echo "$2" | head -n 1 | tr -d '"')"
}

package() {
    row "$1" "$(dpkg-query -W -f '${source:Upstream-Version}' "$2")"
}

echo name,value
row date "$(date +%F)"
row cpu "$(lscpu | sed -n 's/^Model name: *//p'), $(nproc) cores"
row system "$(sed -n 's/^PRETTY_NAME=//p' /etc/os-release), $(uname -s) $(uname -r | cut -d- -f1)"
if [ "$1" = fuzz ]; then
    row clang "$(clang -dumpversion)"
    package AFL++ afl++
    row Frama-C "$(frama-c -version)"
else
    row compiler "$($CC --version | head -n 1) $CFLAGS"
    package libuv libuv1-dev
    package google-benchmark libbenchmark-dev
    package hyperfine hyperfine
    row Go "$(go env GOVERSION | cut -c3-)"
    package stdcopy golang-github-docker-docker-dev
    package docker-py python3-docker
    row Node.js "$(node -p process.versions.node)"
fi
