# shellcheck shell=sh disable=SC2154 # campaign.sh sets the variables
# How campaign.sh drives AFL++.

# These make AFL++ accept the system as it is, rather than ask for settings to change.
export AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
export AFL_TRY_AFFINITY=1 # waking the target on another core costs more than the run
export AFL_NO_UI=1 AFL_BENCH_UNTIL_CRASH=1 AFL_FAST_CAL=1
export AFL_DISABLE_TRIM=1 # cutting bytes out of a stream mostly breaks its frames
export AFL_CUSTOM_MUTATOR_LIBRARY="$PWD/build/fuzz/afl-mutator.so"

# Becomes worker $2 of target $1, starting from the seeds and the corpus that both engines share.
# Its own stages make nothing longer than a small input with a scale.
start() {
    inputs=$work/$1/afl/inputs.$2
    mkdir -p "$inputs"
    cp -R "$work/$1/corpus/." "$(seeds "$1")/." "$inputs"
    FUZZ_LIMIT=$(max_size "$1")
    export FUZZ_LIMIT
    exec afl-fuzz -i "$inputs" -o "$work/$1/afl/out" -S "$2" -V "$FUZZ_SECONDS" -t 2000 \
        -G $((FUZZ_LIMIT < 2080 ? FUZZ_LIMIT : 2080)) -x fuzz/engines/unmux.dict -- "$build/$1"
}

# Prints each count of edges that a worker of target $1 has reported.
edges() {
    sed -n 's/^edges_found *: //p' "$work/$1"/afl/out/*/fuzzer_stats
    awk -F ', ' '/^[0-9]/ { print $13 }' "$work/$1"/afl/out/*/plot_data
}

# Copies files into a folder under their hashes, as libFuzzer names them, so that none is kept twice.
store() {
    folder=$1
    shift
    sha1sum "$@" | while read -r hash file; do
        [ -e "$folder/$hash" ] || cp "$file" "$folder/$hash"
    done
}

# Moves AFL++'s finds to the shared corpus and its failures to new/. A hang counts if it repeats.
collect() {
    for queue in "$work/$1"/afl/out/*/queue; do
        set -- "$1" "$queue"/id*
        [ ! -e "$2" ] || (target=$1 && shift && store "$work/$target/corpus" "$@")
    done
    for file in "$work/$1"/afl/out/*/crashes/id* "$work/$1"/afl/out/*/hangs/id*; do
        case $file in
        *'*') ;;
        */hangs/*) replay "$1" "$file" >/dev/null || { store "$work/$1/new" "$file" && break; } ;;
        *) store "$work/$1/new" "$file" ;;
        esac
    done
    rm -rf "$work/$1/afl"
}
