#!/bin/sh
# Usage: judge.sh FILE LINE KIND FROM TO REPLACEMENT NAME   (a row of generate.awk)
# Builds one mutant as a library that is loaded over the kernel, and replays the seeds on it. If it
# passes, some tests try it. Prints its name, its verdict, and the target or test and the input that
# it failed, with tabs between.
set -eu
file=$1 name=$7
dir=build/fuzz/generated
mutant=$dir/scratch/$$
export ASAN_OPTIONS=symbolize=0:detect_leaks=0 UBSAN_OPTIONS=symbolize=0

# The targets that reach the file, the likeliest killer first. Then the tests of what no target
# checks, the quickest first: the work that a shortcut saves, other processors, and the queue's
# promises.
case $file in
unmux.h) targets='decode time lines split' tests=work ;;
unmux.c) targets='decode roundtrip split lines pump drain' tests=work ;;
unmux_drain.c) targets='drain lines pump' tests= ;;
unmux_lines.c) targets='lines pump' tests=work ;;
unmux_pump.c) targets=pump tests= ;;
unmux_queue.c) targets='queue drain' tests='stays queue orders messages loads' ;;
unmux_split.c) targets=split tests='work paths' ;;
unmux_time.c) targets=time tests= ;;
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

# Usage: try [EMULATOR...]   Concludes if the test fails.
try() {
    { CMOCKA_TEST_ABORT=1 prlimit --cpu=20 --core=0 "$@" "$mutant.test"; } >/dev/null 2>&1 ||
        conclude caught "$test"
}

original=$dir/scratch/$file
{ head -c "$4" "$original" && printf %s "$6" && tail -c +$(($5 + 1)) "$original"; } >"$mutant.c"
case $file in
*.h) set -- -include "$mutant.c" "$dir"/scratch/unmux.c "$dir"/scratch/unmux_[lst]*.c ;; # its callers
*) set -- "$mutant.c" ;;
esac

# tcc is over ten times as fast as clang with sanitizers, and most mutants fail a plain check. It
# builds no AVX2 path, so the kernel's own test of the processor stays.
if tcc -Werror -Dunmux_fastest_path=unused -shared -o "$mutant.so" "$@" 2>/dev/null; then
    replay killed corpus/seeds/%
fi
# shellcheck disable=SC2086 # a command with its flags
$MUTANT_CC -Wno-everything -Werror=excess-initializers -fPIC -shared -o "$mutant.so" "$@" \
    2>/dev/null || conclude invalid
replay killed corpus/seeds/%

# A test is linked with the mutant first, and takes from its archive only what is still missing.
case $tests in
work*) flag=-finstrument-functions rest=build/tests/shortcuts/counted.a ;;
*) flag=-O2 rest=$dir/plain/rest.a ;;
esac
[ -z "$tests" ] || $CC -w $flag -r -o "$mutant.o" "$@"
for test in $tests; do
    $CC -o "$mutant.test" "$mutant.o" "$dir"/plain/tests/*/"$test.o" "$rest" -lcmocka
    if [ "$test" = paths ]; then
        for cpu in Nehalem SandyBridge Haswell,-xsave Haswell,-avx; do try qemu-x86_64 -cpu $cpu; done
    else
        try
    fi
done
[ -z "${MUTANT_CORPUS:-}" ] || replay survived "$MUTANT_CORPUS"
conclude survived
