#!/bin/sh
# Checks that the proof is able to fail. Each fault in faults.txt must break the clause named for it,
# which the same command has just proved of the shipped source.
set -eu
dir=build/proof/faults
# shellcheck source=tests/proof/wp.sh
. tests/proof/wp.sh

while IFS=: read -r fault function clause edit; do
    case $fault in '#'*) continue ;; esac
    # Z3 spends all its steps on a false goal, so it gets fewer than in the whole proof.
    set -- 4000000 -machdep x86_64 -wp-fct "$function" -wp-prop="$clause"
    annotate ''
    prove "$@"
    annotate "$edit"
    attempt "$@"
    # A prover that crashed or ran out of time has shown nothing.
    grep -Eq ' Goal .* : (Unknown|Step limit)' "$dir/log" ||
        fail "$(cat "$dir/log")" "The proof should have broken with $fault."
    echo "Broken, as it must be, by $fault"
done <$here/faults.txt
