#!/bin/sh
# Prints a name for the kernel's code. Comments, spacing and the version do not change it.
set -eu
cd "$(dirname "$0")/../../kernel"
export LC_ALL=C
literal='"([^"\\]|\\.)*"|'"'([^'\\\\]|\\\\.)+'"
comment='/\*([^*]|\*+[^*/])*\*+/|//[^\n]*'
cat ./*.[ch] | sed '/^#define UNMUX_RELEASE_/d' |
    sed -zE "s@($literal)|$comment|[[:space:]]@\\1@g" | sha1sum | cut -c1-12
