#!/bin/sh
# Usage: judge.sh FILE LINE KIND FROM TO REPLACEMENT NAME   (a row of generate.awk)
# Builds one mutant as a library that is loaded over the kernel, and replays the seeds on it. Prints
# its name, its verdict, and the target and input that killed it, with tabs between.
set -eu
file=$1 name=$7
dir=build/fuzz/generated
mutant=$dir/scratch/$$
export ASAN_OPTIONS=symbolize=0:detect_leaks=0 UBSAN_OPTIONS=symbolize=0

# The targets that reach the file, the likeliest killer first.
case $file in
unmux.c) targets='decode roundtrip drain split lines pump' ;;
unmux_drain.c) targets='drain lines pump' ;;
unmux_lines.c) targets='lines pump' ;;
unmux_queue.c) targets=drain ;;
*) targets=${file#unmux_} targets=${targets%.c} ;;
esac

conclude() {
    printf '%s\t%s\t%s\t%s\n' "$name" "$1" "${2:-}" "${3:-}"
    rm -f "$mutant".*
    exit
}

# Usage: replay VERDICT FOLDER   Concludes if an input fails. % in the folder stands for the target.
replay() {
    verdict=$1 folder=$2
    for target in $targets; do
        set -- "${folder%\%*}$target${folder#*%}"/*
        [ ! -e "$1" ] || { LD_PRELOAD=$mutant.so "$dir/$target" "$@"; } >"$mutant.log" 2>/dev/null ||
            conclude "$verdict" "$target" "$(tail -n 1 "$mutant.log")"
    done
}

source=$dir/scratch/$file
{ head -c "$4" "$source" && printf %s "$6" && tail -c +$(($5 + 1)) "$source"; } >"$mutant.c"

# tcc is over ten times as fast as clang with sanitizers, and most mutants fail a plain check. It
# builds no AVX2 path, so the kernel's own test of the processor stays.
if tcc -Werror -Ikernel -Dunmux_fastest_path=unused -shared -o "$mutant.so" "$mutant.c" 2>/dev/null; then
    replay killed corpus/seeds/%
fi
# shellcheck disable=SC2086 # a command with its flags
$MUTANT_CC -w -Ikernel -fPIC -shared -o "$mutant.so" "$mutant.c" 2>/dev/null || conclude invalid
replay killed corpus/seeds/%
[ -z "${MUTANT_CORPUS:-}" ] || replay survived "$MUTANT_CORPUS"
conclude survived
