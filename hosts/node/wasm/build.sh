#!/bin/sh
# Usage: build.sh make|check
# Makes hosts/node/modules.js, the kernel as WebAssembly, or checks that it matches the source.
#
# Compilers differ in what they emit. So the file names its compiler, and the same one must give the
# same bytes again. Under any other, the check rests on a digest of the sources and the modules.
set -eu
action=$1
modules=hosts/node/modules.js
here=hosts/node/wasm
clang=${CLANG:-clang}
linker=${WASM_LD:-wasm-ld}
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

# Usage: module NAME KERNEL_FILE...
# The linker is called directly, since clang would also run any wasm-opt that it finds.
module() {
    mkdir "$tmp/$1"
    name=$1
    shift
    for source in "$here/$name.c" "$@"; do
        case $source in kernel/*) visibility=hidden ;; *) visibility=default ;; esac
        $clang --target=wasm32 -std=c11 -O2 -mbulk-memory -mnontrapping-fptoint -nostdlibinc \
            -fvisibility=$visibility -isystem $here -Ikernel -c "$source" \
            -o "$tmp/$name/$(basename "$source").o"
    done
    $linker --no-entry --export-dynamic --allow-undefined --stack-first --strip-all \
        -o "$tmp/$name.wasm" "$tmp/$name"/*.o
    echo "exports.$name = \`"
    base64 -w 100 "$tmp/$name.wasm"
    echo '`;'
}

compiler() {
    echo "// Compiler: $($clang --version | sed 1q), $($linker --version)"
}

# Reads the modules on stdin.
digest() {
    echo "// Digest: $(cat $here/*.[ch] $here/build.sh kernel/unmux.[ch] kernel/unmux_drain.[ch] \
        kernel/unmux_lines.[ch] kernel/unmux_queue.[ch] kernel/unmux_split.[ch] - |
        sha256sum | cut -c-64)"
}

generate() {
    module decoder kernel/unmux.c kernel/unmux_drain.c kernel/unmux_lines.c kernel/unmux_split.c \
        >"$tmp/body"
    module queue kernel/unmux_queue.c >>"$tmp/body"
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
