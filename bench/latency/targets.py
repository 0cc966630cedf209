"""`make latency-targets`: holds the queue to its targets on real sockets, with `one-read` as the
rival. `--only CASE` runs one case. The other arguments go to every run."""
import argparse
from collections.abc import Callable, Iterator

from advice import noise_warning
from figures import Row
from results import BRIEF, Results

PAIR = "--drains one-read,timed"

# What was measured, and whether it met its target.
Verdict = tuple[str, bool]


def wait_under_1_ms(case: str, ours: Row, statistic: str) -> Verdict:
    wait = f"{statistic}_us"
    met = ours[wait] < 1000 and not ours.is_cut(wait)
    return f"{case}: quiet {statistic} {ours.ms(wait)} (target: under 1 ms)", met


def delivers(case: str, ours: Row, target: float) -> Verdict:
    interval = f"{ours['speed_low']:.1%} to {ours['speed_high']:.1%}"
    text = f"{case}: {ours['speed']:.1%} of one-read's lines, {interval} (target: {target:.0%})"
    return text, ours["speed"] >= target


def streams(results: Results, count: int) -> Iterator[Verdict]:
    """Finds the most that one-read delivers, by offering more than any loop could take."""
    load = f"--connections {count} --sink-ns 5000 --milliseconds 400"
    swamped = results.measure("capacity-reach", load, "--rate 240000 --drains one-read")
    for percent in (75, 100) if swamped else ():
        rate = max(1, round(swamped["one-read"]["frames_per_s"] * percent / 100))
        fixed = f"--rate {rate} {PAIR}"
        rows = results.measure(f"capacity-{percent}", f"{load} --repeats 5", fixed)
        case = f"{count} streams at {percent}% of one-read's reach"
        yield wait_under_1_ms(case, rows["unmux"], "p99")
        yield delivers(case, rows["unmux"], 0.93)


def long_message(results: Results, count: int) -> Iterator[Verdict]:
    """Frames of `bulk` are decoded faster than they are sent, so the backlogs keep running dry."""
    if rows := results.measure("message-frames", f"--connections {count} --workload bulk", PAIR):
        yield wait_under_1_ms(f"1,000 lines beside {count} backlogs of bulk", rows["unmux"], "p50")


def backlogs(results: Results, count: int) -> Iterator[Verdict]:
    """A run lasts for a few rounds of the backlogs."""
    runs = "--milliseconds 200 --repeats 9" if count < 1000 else "--milliseconds 1500"
    if rows := results.measure("connections", f"--connections {count} {runs}", PAIR):
        yield delivers(f"{count} backlogs", rows["unmux"], 0.98)


CASES: dict[str, tuple[Callable[[Results, int], Iterator[Verdict]], int]] = {
    "60-streams": (streams, 60),
    "600-streams": (streams, 600),
    "long-message": (long_message, 640),
    "640-backlogs": (backlogs, 640),
    "9000-backlogs": (backlogs, 700 if BRIEF else 9000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", choices=CASES, action="append")
    options, flags = parser.parse_known_args()
    results = Results(flags, "build/results/targets.csv")
    verdicts: list[Verdict] = []
    for name in options.only or CASES:
        measure, count = CASES[name]
        verdicts += measure(results, count)

    print()
    for text, met in verdicts:
        print("met   " if met else "MISSED", text)
    print(f"{noise_warning(results.rows)}\nWrote {results.path}")


main()
