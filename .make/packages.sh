#!/bin/sh
# Usage: packages.sh missing|install GOAL...
# Lists or installs the Debian and Ubuntu packages that the goals need and this machine lacks.
set -eu
action=$1
shift
missing=

lacks() {
    missing="$missing $1"
}

# Each takes a package, and the thing that shows it is there.
program() {
    command -v "$2" >/dev/null || lacks "$1"
}

header() {
    # shellcheck disable=SC2086 # lists of words
    echo "#include <$2>" | ${CC:-cc} ${CPPFLAGS:-} -x "${3:-c}" -E - >/dev/null 2>&1 || lacks "$1"
}

path() {
    [ -e "$2" ] || lacks "$1"
}

needs() {
    for need; do packages_for "$need"; done
}

packages_for() {
    case $1 in
    all | install | bench-promise)
        compiler=${CC:-cc}
        program gcc "${compiler%% *}"
        header libc6-dev stdio.h
        program make make
        ;;
    libuv) needs all && header libuv1-dev uv.h ;;
    python) path python3 /usr/bin/python3 ;;
    pages)
        program gnuplot-nox gnuplot
        path python3-jinja2 /usr/lib/python3/dist-packages/jinja2
        ;;
    examples) needs follow && header libevent-dev event2/event.h ;;
    follow)
        needs libuv
        header libcurl4-openssl-dev curl/curl.h
        header libjansson-dev jansson.h
        ;;
    node)
        program nodejs node
        program npm npm
        ;;
    node-wasm)
        program clang clang
        program lld wasm-ld
        ;;
    latency) needs latency-sweep && program gnuplot-nox gnuplot ;;
    latency-sweep | latency-targets) needs libuv python ;;
    bench)
        needs all
        program g++ c++
        header libbenchmark-dev benchmark/benchmark.h c++
        ;;
    bench-peers)
        needs all node python
        program hyperfine hyperfine
        program golang-go go
        path time /usr/bin/time
        path golang-github-docker-docker-dev /usr/share/gocode/src/github.com/docker/docker
        path python3-docker /usr/lib/python3/dist-packages/docker
        ;;
    bench-node) needs node libuv ;;
    report-only | test-report) needs pages ;;
    report) needs latency bench bench-peers bench-node pages ;;
    report-fuzz) needs fuzz-mutants prove ;;
    test-bench) needs report test ;;
    fuzz | fuzz-replay | fuzz-prune | fuzz-coverage | fuzz-seeds)
        needs all pages
        path python3-psutil /usr/lib/python3/dist-packages/psutil
        program clang clang
        program g++ c++ # libFuzzer links the C++ library
        program llvm llvm-cov
        path libclang-rt-dev "$(clang -print-resource-dir 2>/dev/null)/include/fuzzer"
        ;;
    fuzz-targets)
        [ -n "${LIB_FUZZING_ENGINE:-}" ] || needs fuzz
        needs python
        ;;
    fuzz-afl) needs fuzz && program afl++ afl-fuzz ;;
    fuzz-mutants)
        needs fuzz-afl test
        program tcc tcc
        program rsync rsync
        ;;
    test-fuzz) needs fuzz-mutants fuzz-targets shunit2 && program unzip unzip ;;
    prove)
        needs all
        program frama-c-base frama-c
        program why3 why3
        program z3 z3
        ;;
    conform) needs all python ;;
    test-conform) needs conform shunit2 ;;
    abi-check | abi-baseline) program git git ;;
    test-abi) needs all shunit2 abi-check && program clang clang ;;
    shunit2) program shunit2 shunit2 ;;
    test)
        needs all shunit2
        header libcmocka-dev cmocka.h
        path time /usr/bin/time
        ;;
    test-cross)
        needs all
        program qemu-user qemu-s390x
        for pair in s390x-linux-gnu:s390x aarch64-linux-gnu:arm64 arm-linux-gnueabihf:armhf; do
            program "gcc-${pair%:*}" "${pair%:*}-gcc"
            path "libc6-dev-${pair#*:}-cross" "/usr/${pair%:*}/include/stdio.h"
        done
        program gcc-arm-none-eabi arm-none-eabi-gcc
        path libnewlib-dev /usr/include/newlib/string.h
        program gcc-mingw-w64-x86-64-win32 x86_64-w64-mingw32-gcc
        program g++ c++
        ;;
    test-vendor)
        needs test libuv
        program g++ c++
        program cmake cmake
        program meson meson
        program ninja-build ninja
        program git git
        program pkg-config pkg-config
        ;;
    test-node) needs all node node-wasm && program git git ;;
    dockerd)
        path docker.io /usr/sbin/dockerd
        path busybox-static /usr/share/doc/busybox-static
        path time /usr/bin/time
        program curl curl
        program procps pkill
        ;;
    latency-docker) needs latency-sweep dockerd ;;
    test-node-docker) needs all node dockerd ;;
    bench-recipe) needs examples dockerd python ;;
    test-recipes) needs bench-recipe node ;;
    test-live | test-libcurl*) needs follow node dockerd && program openssl openssl ;;
    lint)
        needs test examples node bench pages
        program clang clang
        program clang-format clang-format
        program clang-tidy clang-tidy
        program shellcheck shellcheck
        program golang-go go
        path golang-github-docker-docker-dev /usr/share/gocode/src/github.com/docker/docker
        path flake8 /usr/bin/flake8
        path mypy /usr/bin/mypy
        program mandoc mandoc
        ;;
    esac
}

needs "$@"
missing=$(echo "$missing" | tr ' ' '\n' | sort -u | xargs)
if [ "$action" = missing ]; then
    echo "$missing"
elif [ -n "$missing" ]; then
    command -v apt-get >/dev/null || {
        echo "make deps needs apt-get. Install your system's equivalent of: $missing" >&2
        exit 1
    }
    echo "Installing $missing"
    if [ "$(id -u)" = 0 ]; then set --; else set -- sudo; fi
    "$@" apt-get -qq update
    # shellcheck disable=SC2086 # a list of names
    "$@" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing
fi
