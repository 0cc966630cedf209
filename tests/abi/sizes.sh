#!/bin/sh
# The manual's table of the structs' sizes and alignments, against the compiler's.
. tests/common.sh

# Prints each row as: name, then a size and an alignment for each column.
rows() {
    grep -E '^\| .unmux_[a-z_]+. \| [0-9]' docs/vendoring.md | tr -d '|`()'
}

# Usage: column_holds_on COLUMN TARGET...
column_holds_on() {
    printf '#include "%s"\n' kernel/*.h >"$tmp/sizes.c"
    rows | awk -v column="$1" '{ print $1, $(2 * column), $(2 * column + 1) }' |
        while read -r name size alignment; do
            echo "_Static_assert(sizeof($name) == $size, \"size\");"
            echo "_Static_assert(_Alignof($name) == $alignment, \"alignment\");"
        done >>"$tmp/sizes.c"
    echo '_Static_assert(sizeof(unmux_stream) == 4 && sizeof(bool) == 1, "");' >>"$tmp/sizes.c"
    shift
    for target; do
        run 0 clang --target="$target" -ffreestanding -fsyntax-only -I. "$tmp/sizes.c"
    done
}

test_the_table_has_every_struct() {
    assertEquals "$(sed -n 's/^typedef struct \(unmux_[a-z_]*[a-z]\)\b.*/\1/p' kernel/*.h | sort -u)" \
        "$(rows | awk '{ print $1 }' | sort)"
}

test_the_sizes_on_64_bit_systems() {
    column_holds_on 1 x86_64-linux-gnu aarch64-linux-gnu arm64-apple-macos x86_64-windows-msvc
}

test_the_sizes_on_32_bit_arm_and_webassembly() {
    column_holds_on 2 armv7-linux-gnueabihf wasm32
}

# shellcheck source=/dev/null
. shunit2
