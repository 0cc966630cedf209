# shellcheck shell=sh
# Measures what inputs reach of the source, with llvm-cov, whichever engine found them.

# Usage: profile FOLDER TARGET INPUTS...   Adds a run of the target to a folder of profiles.
profile() {
    profiles=$1 program=build/fuzz/coverage/$2
    shift 2
    mkdir -p "$profiles"
    echo "$program" >>"$profiles/programs"
    LLVM_PROFILE_FILE=$profiles/${program##*/}.profraw "$program" -runs=0 -timeout=5 \
        -artifact_prefix="$profiles/" "$@" 2>"$profiles/log" || { cat "$profiles/log" >&2 && return 1; }
}

# Usage: llvm_cov FOLDER COMMAND FLAG...
llvm_cov() {
    profiles=$1
    shift
    llvm-profdata merge -o "$profiles/all.profdata" "$profiles"/*.profraw
    # shellcheck disable=SC2046,SC2086 # lists of arguments
    llvm-cov "$@" -instr-profile "$profiles/all.profdata" \
        $(sed '1!s/^/-object /' "$profiles/programs") $FUZZ_SOURCES
}

# Prints a folder's coverage as CSV. Which way the processor test goes is not the input's to choose.
coverage_by_file() {
    llvm_cov "$1" report -show-functions | awk '
        BEGIN { print "file,lines,lines_missed,branches,branches_missed" }
        $1 == "File" { file = $2; sub(/.*\//, "", file); sub(/.:$/, "", file); all = missed = 0 }
        $1 == "unmux_fastest_path" { all = $8; missed = $9 }
        $1 == "TOTAL" { print file "," $5 "," $6 "," $8 - all "," $9 - missed }'
}
