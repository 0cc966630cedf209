#!/bin/sh
# Usage: kernel-id.sh [TARGET]
# Prints a name for the kernel's code, together with any code of a program that the fuzz target
# tests. Comments, spacing and the version do not change it.
set -eu
cd "$(dirname "$0")/../.."
export LC_ALL=C

files=$(echo kernel/*.[ch])
if [ -f "fuzz/targets/${1:-}.mk" ]; then
    rule="includes: ; @cc -MM -MG -I. \$(filter programs/%,\$($1_SOURCES))"
    includes=$(MAKEFLAGS='' make -s -f "fuzz/targets/$1.mk" --eval "$rule" includes)
    files="$files $(echo "$includes" | grep -o 'programs/[^ ]*' | sort -u)"
fi

literal='"([^"\\]|\\.)*"|'"'([^'\\\\]|\\\\.)+'"
comment='/\*([^*]|\*+[^*/])*\*+/|//[^\n]*'
# shellcheck disable=SC2086 # a list of files
sed '/^#define UNMUX_RELEASE_/d' $files |
    sed -zE "s@($literal)|$comment|[[:space:]]@\\1@g" | sha1sum | cut -c1-12
