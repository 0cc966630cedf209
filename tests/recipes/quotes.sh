#!/bin/sh
# The C in the page on event loops is quoted from the examples, so it is tested with them.
. tests/common.sh

one_line() {
    tr -s ' \n' '  '
}

test_each_quotation_is_in_an_example() {
    cat examples/*.c examples/*/*.c | one_line >"$tmp/sources"
    quotations=$(grep -c '^```c$' docs/event-loop.md)
    assertTrue "[ $quotations -gt 0 ]"
    for number in $(seq "$quotations"); do
        quotation=$(code_block c docs/event-loop.md "$number" | one_line)
        grep -qF -e "$quotation" "$tmp/sources" || fail "no example has: $quotation"
    done
}

# shellcheck source=/dev/null
. shunit2
