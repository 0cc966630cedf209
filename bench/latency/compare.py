"""`make latency`: a tour from an idle loop to a swamped one, or else the user's own load.
The arguments are build/latency's flags."""
import sys
import textwrap

from advice import describe, noise_warning
from figures import Row
from main import answer_own_load
from picture import draw
from results import Results
from settings import PARSER
from table import LEGEND

TABLE = "build/results/latency.csv"
PICTURE = "build/results/latency.svg"

# These change how a load is measured. Any other flag describes a load of the user's own.
METHOD = "drains milliseconds repeats target_us budget_bytes budget_frames budget_us csv".split()


def summary(rows: list[Row], contests: list[tuple[str, dict[str, Row]]]) -> str:
    """Sets unmux beside a rival on each load, unless the user's flags left either out."""
    if warning := noise_warning(rows):
        return f"{warning} Stop them, and run this again."
    paragraphs = []
    for rival, case in contests:
        if rival in case and "unmux" in case:
            ours = case["unmux"]
            text = f"- {ours.settings.title}. {describe(case[rival])} {describe(ours)}"
            paragraphs.append(textwrap.fill(text, 96, subsequent_indent="  "))
    return "\n".join(paragraphs)


def tour(results: Results) -> None:
    print(LEGEND)
    steady = "--connections 60 --sink-ns 5000 --milliseconds 300 --drains greedy,one-read,timed"
    rates = 20_000, 110_000, 150_000, 300_000
    light, _, heavy, _ = (results.measure("steady", f"{steady} --rate {rate}") for rate in rates)
    results.measure("backlog", "--milliseconds 250")
    rivals = "--drains greedy,capped,one-read,fifo,timed"
    attach = results.measure("attach", f"--milliseconds 500 {rivals}")
    results.measure("message", "--drains one-read,timed")

    print("\nSummary")
    print(summary(results.rows, [("greedy", light), ("greedy", heavy), ("one-read", attach)]))
    print("For an answer on your own load, see docs/benchmarks.md.")


def main(flags: list[str]) -> None:
    if vars(PARSER.parse_args(flags)).keys() - METHOD:
        results = answer_own_load(flags, TABLE)
        shown = [row for row in results.rows if not row.strategy.unloaded]
    else:
        results = Results(flags, TABLE)
        tour(results)
        rivals = "greedy", "one-read", "unmux"
        shown = [row for row in results.rows if row.strategy.label in rivals]
    if shown:
        draw(shown, PICTURE)
        print(f"\nResults: {results.path}\nPicture: {PICTURE}")


if __name__ == "__main__":
    main(sys.argv[1:])
