# Says what run.sh's table shows. Its rows are yielding and greedy on a tenth, and then on the whole.
NR == 1 {
    for (i = 1; i <= NF; i++)
        column[i] = $i
}
NR == 2 { for (i in column) tenth[column[i]] = $i }
NR == 4 { for (i in column) ours[column[i]] = $i }
NR == 5 { for (i in column) greedy[column[i]] = $i }

function busy_percent(run) { return 100 * run["cpu_seconds"] / run["seconds"] }
function line_us(run) { return 1e6 * run["cpu_seconds"] / run["lines"] }

END {
    printf "\n%d clients of %d containers got exactly what docker logs gives.\n",
        ours["clients"] - ours["stalled"], ours["containers"]
    printf "%d more never read, and the gateway dropped %d.\n", ours["stalled"], ours["dropped"]
    printf "Peak memory: %.1f MiB, and %.1f MiB for a tenth of the lines.\n",
        ours["peak_kib"] / 1024, tenth["peak_kib"] / 1024
    printf "With %g us of work added to each line, the loop was busy %.0f%% of the time (greedy: %.0f%%).\n",
        ours["line_ns"] / 1000, busy_percent(ours), busy_percent(greedy)
    printf "The health check's p99: %.1f ms against greedy's %.1f ms, a ratio of %.1f.\n",
        ours["p99_ms"], greedy["p99_ms"], greedy["p99_ms"] / ours["p99_ms"]
    if (greedy["cpu_seconds"] > 0)
        printf "Processor time a line: %.2f us against greedy's %.2f us, or %+.1f%%.\n",
            line_us(ours), line_us(greedy), 100 * (line_us(ours) / line_us(greedy) - 1)
}
