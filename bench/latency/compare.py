"""`make latency`: a tour from an idle loop to a swamped one, or else the user's own load.
The arguments are build/latency's flags."""
import argparse
import sys
import textwrap
from pathlib import Path

from picture import draw
from results import FOLDER, LEGEND, Results, Row, noise_warning

TOUR_RATES = (20_000, 110_000, 150_000, 300_000)

# These change how a load is measured. Any other flag describes a load of the user's own.
METHOD_FLAGS = "drains milliseconds repeats target-us budget-bytes budget-frames budget-us"


def tour(results: Results) -> None:
    print(LEGEND)
    steady = "--connections 60 --sink-ns 5000 --milliseconds 300"
    for rate in TOUR_RATES:
        results.measure("steady", f"{steady} --rate {rate} --drains greedy,one-read,timed")
    results.measure("backlog", "--milliseconds 250")
    results.measure("attach", "--milliseconds 500 --drains greedy,capped,one-read,fifo,timed")
    results.measure("message", "--drains one-read,timed")


def contrast(rival: Row, ours: Row) -> str:
    """Two sentences: the quiet connection's wait, and who pays for it."""
    waits = (
        f"a quiet message's p99 is {rival.ms('p99_us')} with {rival.label} "
        f"and {ours.ms('p99_us')} with unmux."
    )
    if ours["rate"]:
        shares = f"They deliver {rival.share:.0%} and {ours.share:.0%} of the busy lines"
    else:
        baseline = ours.cells["baseline"]
        shares = f"They deliver {rival.share:.0%} and {ours.share:.0%} as many lines as {baseline}"
    late = f"{rival.ms('busy_p99_us')} and {ours.ms('busy_p99_us')} late at p99"
    return f"{waits} {shares}, {late}."


def summary(rows: list[Row]) -> list[str]:
    """Compares unmux with the simple strategies, at each end of the tour and in its middle."""
    if warning := noise_warning(rows):
        return [f"{warning} Stop them, and run this again."]
    cases = (
        ("steady", TOUR_RATES[0], "greedy", "At {load:.0%} load,"),
        ("steady", TOUR_RATES[2], "greedy", "At {load:.0%} load,"),
        ("attach", 0, "one-read", "When {connections:.0f} backlogs arrive at once,"),
    )
    sentences = []
    for scenario, rate, rival, opening in cases:
        case = {row.label: row for row in rows if (row.scenario, row["rate"]) == (scenario, rate)}
        if rival in case and "unmux" in case:
            ours = case["unmux"]
            when = opening.format(load=ours["load"], connections=ours["connections"])
            sentences.append(f"{when} {contrast(case[rival], ours)}")
    return sentences


def main() -> None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--csv", type=Path, default=FOLDER / "latency.csv")
    for flag in METHOD_FLAGS.split():
        parser.add_argument(f"--{flag}")
    options, own_load = parser.parse_known_args()

    results = Results(options.csv, sys.argv[1:])
    if own_load:
        shown = results.run(sys.argv[1:])
    else:
        tour(results)
        shown = [row for row in results.rows if row.label in ("greedy", "one-read", "unmux")]
        print("\nSummary")
        for sentences in summary(results.rows):
            print(textwrap.fill(sentences, 96, initial_indent="- ", subsequent_indent="  "))
        print("For an answer on your own load, see docs/benchmarks.md.")
    if loaded := [row for row in shown if row["connections"]]:
        picture = FOLDER / "latency.svg"
        draw(loaded, picture)
        print(f"\nResults: {results.path}\nPicture: {picture}")


if __name__ == "__main__":
    main()
