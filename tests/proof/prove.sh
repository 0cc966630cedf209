#!/bin/sh
# Proves contracts.c of the shipped decoder, then checks that a planted off-by-one breaks the proof.
set -eu
dir=build/proof
mkdir -p "$dir"
export WHY3CONFIG="$PWD/$dir/why3.conf"
why3 config detect >"$dir/why3.log" 2>&1

# Usage: prove SOURCE OPTION...   Prints the goals proved and the goals in all.
prove() {
    awk -v note=tests/proof/loop.acsl '/^ *while \(/ { while ((getline line <note) > 0) print line } 1' \
        "$1" >"$dir/annotated.c"
    shift
    frama-c -cpp-extra-args="-Ikernel -I$dir" -wp -wp-rte -wp-model Typed+ref -wp-no-init-const \
        -wp-prover z3,cvc4 -wp-par 2 "$@" tests/proof/contracts.c >"$dir/log" 2>&1 ||
        { cat "$dir/log" >&2 && exit 1; }
    sed -n 's|.*Proved goals: *\([0-9]*\) */ *\([0-9]*\).*|\1 \2|p' "$dir/log"
}

echo machine,proved,goals >"$dir/proof.csv"
for machine in x86_64 x86_32; do
    goals=$(prove kernel/unmux.c -machdep $machine -wp-timeout 30)
    echo "$machine: proved ${goals% *} of ${goals#* } goals"
    if [ -z "$goals" ] || [ "${goals% *}" != "${goals#* }" ]; then
        grep -v ': Valid' "$dir/log" >&2
        exit 1
    fi
    echo "$machine,${goals% *},${goals#* }" >>"$dir/proof.csv"
done

sed 's/length > in->size - UNMUX_HEADER_SIZE/& + 1/' kernel/unmux.c >"$dir/planted.c"
goals=$(prove "$dir/planted.c" -machdep x86_64 -wp-fct unmux_next -wp-timeout 5)
echo "With a planted off-by-one: proved ${goals% *} of unmux_next's ${goals#* } goals"
[ "${goals% *}" -lt "${goals#* }" ] || { echo "The proof should have failed." >&2 && exit 1; }
cp "$dir/proof.csv" build/results
