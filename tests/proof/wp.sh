# shellcheck shell=sh
# Runs Frama-C's WP on contracts.c. Source it with $dir set to a folder of the caller's own.
here=tests/proof
mkdir -p "${dir:?}"
export WHY3CONFIG="$PWD/$here/why3.conf"

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Usage: annotate SED_COMMAND   Copies the sources with that edit, and with their notes.
annotate() {
    for file in unmux.h unmux_drain.h unmux_split.h; do
        sed "$1" kernel/$file >"$dir/$file"
    done
    for name in unmux unmux_drain unmux_split; do
        awk -f $here/annotate.awk $here/$name.acsl kernel/$name.c >"$dir/$name.c"
        sed -i "$1" "$dir/$name.c"
    done
}

# Usage: attempt STEPS OPTION...   Sets $proved and $goals. Z3 gets STEPS for each goal, so load does
# not change the verdict; the timeout is only a backstop. The simplifications that are turned off
# cost more time than they save.
attempt() {
    frama-c -cpp-extra-args="-I$dir -I$here -U__GNUC__" -wp -wp-rte -rte-no-pointer-call -wp-model Typed+ref -wp-prover z3 \
        -wp-no-pruning -wp-no-ground -wp-no-core -wp-no-simplify-is-cint -wp-no-simplify-land-mask \
        -wp-par 1 -wp-timeout 120 -wp-steps "$@" $here/contracts.c >"$dir/log" 2>&1 ||
        fail "$(cat "$dir/log")"
    counts=$(sed -n 's|.*Proved goals: *\([0-9]*\) */ *\([1-9][0-9]*\).*|\1 \2|p' "$dir/log")
    [ -n "$counts" ] || fail "$(cat "$dir/log")"
    proved=${counts% *} goals=${counts#* }
}

# Usage: prove STEPS OPTION...   An attempt that must leave no goal open.
prove() {
    attempt "$@"
    [ "$proved" -eq "$goals" ] ||
        fail "$(grep ' Goal ' "$dir/log" | grep -v ': Valid')" "Proved $proved of $goals goals: see $dir/log."
}
