#!/bin/sh
# What the kernel costs a program that vendors it.
. tests/common.sh

oneTimeSetUp() {
    for source in kernel/*.c; do
        ${CC:-cc} -std=c99 -Os -ffreestanding -fno-stack-protector \
            -c -o "$tmp/$(basename "$source" .c).o" "$source" || return
    done
}

section_bytes() {
    size -A "$1" | awk -v name="$2" '$1 ~ name { total += $2 } END { print total + 0 }'
}

test_the_decoder_stands_alone_in_1_kib_of_code() {
    assertEquals '' "$(nm -u "$tmp/unmux.o")"
    code=$(section_bytes "$tmp/unmux.o" '^[.]text')
    assertTrue "$code bytes" "[ $code -gt 0 ] && [ $code -le 1024 ]"
}

test_the_kernel_needs_only_four_functions_of_libc() {
    assertEquals '' "$(nm -uA "$tmp"/*.o | grep -vE ' (unmux_[a-z_]+|mem(cpy|move|set|chr))$')"
}

test_the_kernel_has_no_writable_data() {
    for object in "$tmp"/*.o; do
        assertEquals "$object" 0 "$(section_bytes "$object" '^[.](t?data|t?bss)')"
    done
}

# shellcheck source=/dev/null
. shunit2
