#!/bin/sh
# Usage: build.sh make|check
# Makes programs/node/modules.js, the kernel as WebAssembly, or checks that it matches the source.
#
# Compilers differ in what they emit. So the file names its compiler, and the same one must give the
# same bytes again. Under any other, the check rests on a digest of the sources and the module.
set -eu
action=$1
modules=programs/node/modules.js
here=programs/node/wasm
clang=${CLANG:-clang}
linker=${WASM_LD:-wasm-ld}
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

kernel='kernel/unmux kernel/unmux_drain kernel/unmux_lines kernel/unmux_queue kernel/unmux_split'

# The linker is called directly, since clang would also run any wasm-opt that it finds.
module() {
    for name in $here/decoder $here/queue $kernel; do
        case $name in kernel/*) visibility=hidden ;; *) visibility=default ;; esac
        $clang --target=wasm32 -std=c11 -O2 -flto -mbulk-memory -mnontrapping-fptoint -nostdlibinc \
            -fvisibility=$visibility -isystem $here -Ikernel -c "$name.c" -o "$tmp/${name##*/}.o"
    done
    $linker --no-entry --export-dynamic --allow-undefined --stack-first --strip-all \
        -o "$tmp/kernel.wasm" "$tmp"/*.o
    echo 'exports.kernel = `'
    base64 -w 100 "$tmp/kernel.wasm"
    echo '`;'
}

compiler() {
    echo "// Compiler: $($clang --version | sed 1q), $($linker --version)"
}

# Reads the module on stdin.
digest() {
    sum=$({
        for name in $kernel; do cat "$name.c" "$name.h"; done
        cat $here/*.[ch] $here/build.sh -
    } | sha256sum)
    echo "// Digest: ${sum%% *}"
}

generate() {
    module >"$tmp/body"
    echo '// The kernel as WebAssembly, in base64 so that bundlers keep it. Made by make node-wasm.'
    compiler
    digest <"$tmp/body"
    cat "$tmp/body"
}

stale() {
    echo "$modules $1; run make node-wasm" >&2
    exit 1
}

export LC_ALL=C
if [ "$action" = make ]; then
    generate >"$tmp/fresh"
    cp "$tmp/fresh" "$modules"
elif [ "$(sed -n 3p "$modules")" != "$(sed 1,3d "$modules" | digest)" ]; then
    stale 'does not match the source'
elif [ "$(sed -n 2p "$modules")" != "$(compiler)" ]; then
    echo "$modules is from another compiler, so only its digest was checked"
else
    generate >"$tmp/fresh"
    cmp -s "$tmp/fresh" "$modules" || stale 'is not what its compiler makes of the source'
fi
