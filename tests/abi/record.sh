#!/bin/sh
# Usage: record.sh check|write MAJOR.MINOR
# Keeps one minor version to one API and one layout. Its record is all the code in the headers, which
# settles every type, macro, enumerator and inline function, on any platform. A record is written
# once. In a git checkout the one first committed is what counts, so remaking it changes nothing.
set -eu
export LC_ALL=C
version=$2
record=tests/abi/$version.txt

fail() {
    echo "$@" >&2
    exit 1
}

# Leaves out comments, spacing and the patch number.
code_in_headers() {
    cat kernel/*.h |
        sed -zE 's@/\*[^*]*\*+([^/*][^*]*\*+)*/@ @g' |
        sed -E -e 's/[[:space:]]+/ /g' -e 's/^ //' -e 's/ $//' -e '/^$/d' \
            -e '/^#define UNMUX_RELEASE_/s/[0-9]+\)$/PATCH)/'
}

# Usage: require_same_code_as NAME FILE
require_same_code_as() {
    code_in_headers | diff -u --label "$1" --label 'kernel/*.h' "$2" - ||
        fail "The headers' code has changed since $version was recorded. Give kernel/unmux.h a new" \
            "minor version, and run \`make abi-baseline\` in the same commit."
}

require_same_code_as_first_committed() {
    [ -e .git ] || return 0
    commits=$(git log --full-history --no-renames --diff-filter=A --format=%h -- "$record")
    for commit in $commits; do
        git show "$commit:$record" >"$scratch"
        require_same_code_as "$commit:$record" "$scratch"
    done
}

scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT

require_same_code_as_first_committed
if [ -e "$record" ]; then
    require_same_code_as "$record" "$record"
elif [ "$1" = write ]; then
    rm -f tests/abi/[0-9]*.txt
    code_in_headers >"$record"
else
    fail "Version $version has no record. Run \`make abi-baseline\`."
fi
