#!/bin/sh
# Usage: replay.sh PROGRAM FILE
# Runs a target on one input, and prints what the input means, what happened and what went wrong.
set -eu
log=$1.replay.log status=0
[ -f "$2" ] || { echo "$2 is not a file" && exit 2; }

echo "Replaying $2 on ${1##*/}"
FUZZ_EXPLAIN=1 UBSAN_OPTIONS=print_stacktrace=1:${UBSAN_OPTIONS:-} \
    "$1" -timeout=5 -detect_leaks=0 "$2" >"$log" 2>&1 || status=$?

# Keeps both ends of the notes, and of the report all but the engine's own lines.
awk -v whole="$log" -v ends=25 '
    function end_notes(  i) {
        if (notes > 2 * ends) printf "... %d more lines are in %s\n", notes - 2 * ends, whole
        for (i = notes > 2 * ends ? notes - ends : ends; i < notes; i++) print kept[i % ends]
        reporting = 1
    }
    /^(INFO:|Running:|Executed |\*\*\*|NOTE: libFuzzer|$)|: Running 1 inputs|deadly signal/ { next }
    /^ +(Combine libFuzzer|#[0-9].*(fuzzer::|BuildId|\.o$| in (__libc|__GI_|__pthread|raise|abort|fuzz_fail|fuzz_check)))/ { next }
    /^Shadow bytes/ { exit }
    !reporting && /CHECK failed|runtime error|^==/ { end_notes() }
    reporting || notes++ < ends { print; next }
    { kept[(notes - 1) % ends] = $0 }
    END { if (!reporting) end_notes() }' "$log"
[ $status != 0 ] || echo "Every check passed."
exit $status
