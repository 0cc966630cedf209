# Usage: awk -v results=CSV -v verdicts=FILE -f score.awk EQUIVALENT VERDICTS MUTANTS
# Joins the mutants with their latest verdicts and the list of equivalent ones. Writes the results,
# and the verdicts anew. Prints the survivors and the score.

function complain(message) {
    complaints = complaints message "\n"
}

function tally(file, outcome) {
    if (!total[file]++)
        files[++file_count] = file
    n[file, outcome]++
    n["all", outcome]++
}

function percent(part, whole) {
    return whole ? int(1000 * part / whole) / 10 : 100
}

function show(file,   dead, judged) {
    dead = n[file, "killed"] + n[file, "caught"]
    judged = dead + n[file, "survived"]
    printf "%-14s %7d %7d %7d %9d %11d %6.1f%% %6.1f%%\n", file, judged + n[file, "equivalent"],
        n[file, "killed"], n[file, "caught"], n[file, "survived"], n[file, "equivalent"],
        percent(n[file, "killed"], judged), percent(dead, judged)
}

BEGIN {
    FS = OFS = "\t"
    print "file,line,kind,verdict,target" >results
}

FILENAME == ARGV[1] {
    if (/^#/)
        has_reason = 1
    else if ($0 == "")
        has_reason = 0
    else if (++listed[$0] && !has_reason)
        complain("Listed with no reason above it: " $0)
    next
}

FILENAME == ARGV[2] {
    verdict[$1] = $2 == "equivalent" ? "survived" : $2
    target[$1] = $3
    input[$1] = $4
    next
}

{ exists[$7] = 1 }

$7 in verdict {
    outcome = verdict[$7]
    killer = outcome == "caught" ? "the test " target[$7] : input[$7]
    if ($7 in listed && (outcome != "survived" || killer != ""))
        complain("Listed, but " (killer != "" ? killer " kills it: " : "it does not compile: ") $7)
    else if ($7 in listed)
        outcome = "equivalent"
    if (outcome == "survived")
        print "Line " $2 " survived: " $7 (input[$7] != "" ? "\n  but not " input[$7] : "")
    tally($1, outcome)
    print $7, outcome, target[$7], input[$7] >verdicts
    print $1 "," $2 "," $3 "," outcome "," (outcome ~ /killed|caught/ ? target[$7] : "") >results
}

END {
    for (name in listed)
        if (!(name in exists))
            complain("Listed, but no longer generated: " name)
    printf "\n%-14s %7s %7s %7s %9s %11s %7s %7s\n", "file", "mutants", "killed", "caught", "survived",
        "equivalent", "seeds", "score"
    for (i = 1; i <= file_count; i++)
        show(files[i])
    show("all")
    if (n["all", "killed"] + n["all", "caught"] < 49 * n["all", "survived"])
        complain("The seeds and tests kill under 98% of the mutants that are not listed as equivalent.")
    fflush()
    printf "%s", complaints >"/dev/stderr"
    exit complaints != ""
}
