#!/bin/sh
# Usage: amalgamate.sh VERSION FOLDER   Writes the whole kernel as FOLDER/unmux.h and FOLDER/unmux.c.
set -eu
version=$1
folder=$2

# In this locale's order, each header comes after those that it needs.
export LC_ALL=C

banner() {
    echo "/* unmux $version: the whole kernel, as one header and one source file."
    echo " * \`make amalgamation\` generates both from kernel/, so make any change there."
    echo " *"
    sed -e 's/^/ * /' -e 's/ $//' LICENSE
    echo " */"
}

concatenate() {
    for file; do
        printf '\n/* ======== %s ======== */\n\n' "$file"
        sed '/^#include "unmux/d' "$file"
    done
}

mkdir -p "$folder"
{
    banner
    concatenate kernel/*.h
} >"$folder/unmux.h"
{
    banner
    echo '#include "unmux.h"'
    concatenate kernel/*.c
} >"$folder/unmux.c"
