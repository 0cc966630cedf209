# shellcheck shell=sh disable=SC2154 # campaign.sh sets the variables
# How campaign.sh treats inputs that fail.

# Runs target $1 once on each of some files or folders. One that fails is copied to new/.
replay() {
    program=$replayer/$1 prefix=$work/$1/new/
    shift
    "$program" -runs=0 -timeout=5 -max_len=$((64 << 20)) -artifact_prefix="$prefix" "$@" 2>&1
}

# Says whether file $2 of target $1 was there before the campaign.
origin() {
    for known in "$(seeds "$1")"/* "corpus/findings/$1"/* "$work/$1/findings"/*; do
        cmp -s "$known" "$2" || continue
        case $known in
        corpus/seeds/*) echo "It is among the seeds, so it failed before any fuzzing: $known" ;;
        *) echo "It is an earlier finding that still fails: $known" ;;
        esac
        return
    done
}

# Minimises new finding $2 for up to $3 seconds, keeps it, explains it, and says how to replay it.
triage() {
    small=$work/$1/minimised outcome=0
    cp "$2" "$small"
    if [ "${FUZZ_MINIMISE:-yes}" != no ]; then
        case $2 in */leak-*) leaks=1 ;; *) leaks=0 ;; esac # looking for them is slow
        ASAN_OPTIONS=symbolize=0:detect_leaks=$leaks:${ASAN_OPTIONS:-} \
            timeout "$3" "$replayer/$1" minimise "$small" >/dev/null 2>&1 || outcome=$?
        # What was only slow may have been taken for a hang.
        if replay "$1" "$small" >/dev/null; then cp "$2" "$small"; fi
    fi
    printf '\nFINDING in %s (%s bytes)\n' "$1" "$(wc -c <"$small")"
    [ $outcome != 124 ] || echo "Minimising stopped after $3 s. FUZZ_MINIMISE_SECONDS sets the limit."
    origin "$1" "$2"
    kept=$work/$1/findings/$(sha1sum <"$small" | cut -c1-40)
    mv "$small" "$kept"
    rm "$2"
    sh fuzz/campaign/replay.sh "$replayer/$1" "$kept" || true
    settings="FUZZ_TARGET=$1"
    [ -z "${FUZZ_DECODER:-}" ] || settings="FUZZ_DECODER='$FUZZ_DECODER'"
    settings="$settings FUZZ_INPUT=$kept"
    [ "$FUZZ_SANITIZER" = address ] || settings="$settings FUZZ_SANITIZER=$FUZZ_SANITIZER"
    echo "Replay it with: make fuzz-replay $settings"
}
