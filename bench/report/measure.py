"""Usage: python3 -m bench.report.measure GOAL...

Makes each goal in turn, and then the report. A goal that fails costs only its
own results: the others still run, and the report shows them.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from . import render
from .figures.machines import describe
from .goals import CAMPAIGNS, GOALS, NEW, Goal
from .keep_fuzz import keep_campaigns


def make(name: str) -> bool:
    print(f"== make {name}", flush=True)
    started = time.monotonic()
    status = subprocess.call(["make", "--no-print-directory", name])
    outcome = "failed" if status else "finished"
    seconds = time.monotonic() - started
    print(f"== {name} {outcome} in {seconds:.0f} s", flush=True)
    return status == 0


def measure(goal: Goal) -> bool:
    files = [NEW / name for name in goal.files]
    for path in NEW / goal.description, *files:
        path.unlink(missing_ok=True)
    passed = make(goal.name)

    # A bug that survives fails its goal, and is a result like any other.
    has_verdict = goal.kind == "fuzz" and all(map(Path.exists, files))
    if passed or has_verdict:
        describe(goal.kind, NEW / goal.description)
    return passed


def run_campaign(name: str) -> bool:
    """A campaign fails when it has a finding, and counts all the same."""
    table = NEW / CAMPAIGNS[name]
    table.unlink(missing_ok=True)
    clean = make(name)
    if table.exists() and not os.environ.get("BRIEF"):
        keep_campaigns([table])
    return clean


def main(names: list[str]) -> None:
    goals = {goal.name: goal for goal in GOALS}
    known = [*goals, *CAMPAIGNS]
    for name in names:
        if name not in known:
            raise SystemExit(
                f"The report has no goal {name}. It has: {' '.join(known)}"
            )

    failed = []
    for name in names:
        passed = measure(goals[name]) if name in goals else run_campaign(name)
        if not passed:
            failed.append(name)
    render.main()
    if failed:
        raise SystemExit(
            "Some goals failed. To try only those again:\n"
            f"    make report REPORT_GOALS='{' '.join(failed)}'"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
