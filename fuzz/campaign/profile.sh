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
    { llvm_cov "$1" report -show-functions && echo Files && llvm_cov "$1" report; } | awk '
        function name(path) { sub(/.*\//, "", path); sub(/.:$/, "", path); return path }
        BEGIN { print "file,lines,lines_missed,branches,branches_missed" }
        $1 == "File" { file = name($2) }
        $1 == "unmux_fastest_path" { all[file] = $8; missed[file] = $9 }
        $1 == "Files" { by_file = 1 }
        by_file && $2 ~ /^[0-9]+$/ && $1 != "TOTAL" {
            file = name($1)
            print file "," $8 "," $9 "," $11 - all[file] "," $12 - missed[file]
        }'
}
