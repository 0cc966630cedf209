#!/bin/sh
# Usage: export.sh BUILD OUT TARGET...
# Puts each target in OUT with its dictionary, options and seeds, under the names that ClusterFuzz
# looks for.
set -eu
. fuzz/campaign/targets.sh
build=$1 out=$2
shift 2
mkdir -p "$out"
for target; do
    cmp -s "$build/$target" "$out/$target" || cp "$build/$target" "$out"
    cp fuzz/engines/unmux.dict "$out/$target.dict"
    printf '[libfuzzer]\nmax_len = %s\nentropic_scale_per_exec_time = 1\n' "$(max_size "$target")" \
        >"$out/$target.options"
    rm -f "$out/${target}_seed_corpus.zip"
    zip -qr "$out/${target}_seed_corpus.zip" "$(seeds "$target")" corpus/findings -i \
        "$(seeds "$target")/?*" "corpus/findings/$target/?*"
done
