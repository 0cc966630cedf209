# Prints each real row of docker.csv beside its simulation, and whether they agree on greedy.
function cell(name) { return $(column[name]) }
function is_cut(name) { return cell("cut_us") > 0 && cell(name) >= cell("cut_us") }
function wait(name) { return sprintf(" %8s", is_cut(name) ? "never" : sprintf("%.2f", cell(name) / 1e3)) }

NR == 1 {
    for (i = 1; i <= NF; i++) column[$i] = i
    next
}
{
    load = cell("scenario") SUBSEP cell("sink_ns")
    if (!(load in known)) known[loads[++load_count] = load]
    if (!(cell("drain") in known)) known[drains[++drain_count] = cell("drain")]
    row[load, cell("drain"), cell("source")] = \
        wait("p50_us") wait("p99_us") wait("request_p99_us") sprintf(" %8d", cell("frames_per_s"))
    if (cell("drain") == "greedy")
        verdict[load, cell("source")] = is_cut("p50_us") || cell("p50_us") > 1e4 ? "stalls" : "does not stall"
    if (cell("rate") > 0)
        title[load] = sprintf("%s: %d lines a second at %.1f us a line need %.0f%% of the loop",
            cell("scenario"), cell("rate"), cell("sink_ns") / 1e3, 100 * cell("load"))
}
END {
    heads = sprintf(" %8s %8s %8s %8s", "p50 ms", "p99 ms", "request", "lines/s")
    for (i = 1; i <= load_count; i++) {
        load = loads[i]
        printf "\n%s\n%-10s%36s  |%36s\n%-10s%s  |%s\n", title[load], "", "dockerd", "simulated", "drain", heads, heads
        for (j = 1; j <= drain_count; j++)
            printf "%-10s%s  |%s\n", drains[j], row[load, drains[j], "dockerd"], row[load, drains[j], "simulated"]
        if ((load, "dockerd") in verdict)
            printf "With dockerd greedy %s. The simulation %s.\n", verdict[load, "dockerd"],
                verdict[load, "dockerd"] == verdict[load, "simulated"] ? "agrees" : "disagrees"
    }
    print "\np50 and p99 are a quiet log's wait, and \"request\" is another request's p99."
    print "\"never\" is never answered. A drain stalls if its p50 is over 10 ms."
}
