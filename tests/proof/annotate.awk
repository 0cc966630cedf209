# Usage: awk -f annotate.awk NOTES SOURCE   Prints the source with the notes in it. A note starts
# with a line `before TEXT`, and goes before the next line of the source that has that text.
NR == FNR && sub(/^before /, "") { place[++notes] = $0; next }
NR == FNR { note[notes] = note[notes] $0 "\n"; next }
placed < notes && index($0, place[placed + 1]) { printf "%s", note[++placed] }
{ print }
END {
    if (placed < notes) {
        print FILENAME " has no place for the note before " place[placed + 1] >"/dev/stderr"
        exit 1
    }
}
