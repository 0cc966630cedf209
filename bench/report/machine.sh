#!/bin/sh
# Usage: machine.sh bench|daemon|fuzz
# Describes this machine, and the tools behind those results, as CSV.
set -eu
row() {
    printf '%s,"%s"\n' "$1" "$(echo "${2:-unknown}" | head -n 1 | tr -d '"')"
}

# Usage: version NAME COMMAND...   Takes the first dotted number that the command prints.
version() {
    name=$1
    shift
    row "$name" "$("$@" 2>/dev/null | grep -aoE '[0-9]+(\.[0-9]+)+[a-z]?')"
}

echo name,value
[ -z "${BRIEF:-}" ] || row brief yes
row date "$(date +%F)"
row cpu "$(lscpu | sed -n 's/^Model name: *//p'), $(nproc) cores"
row system "$(sed -n 's/^PRETTY_NAME=//p' /etc/os-release), $(uname -s) $(uname -r | cut -d- -f1)"
row kernel "$(sh fuzz/campaign/kernel-id.sh)"
case $1 in
fuzz)
    version clang clang -dumpversion
    version AFL++ afl-fuzz -h
    version Frama-C frama-c -version
    ;;
daemon)
    version dockerd env PATH="/usr/bin:$PATH:/usr/sbin" dockerd --version
    ;;
bench)
    row compiler "$($CC --version | head -n 1) $CFLAGS"
    version libuv pkg-config --modversion libuv
    version google-benchmark pkg-config --modversion benchmark
    version hyperfine hyperfine --version
    version Go go env GOVERSION
    version stdcopy dpkg-query -W golang-github-docker-docker-dev
    version docker-py "$PYTHON" -c 'import docker; print(docker.__version__)'
    version Node.js node --version
    ;;
esac
