"""Usage: python3 -m bench.report.measure [GOAL]...

Makes each goal in turn, and then the report. A goal that fails costs only its
own results: the others still run, and the report shows them.
"""

import os
import subprocess
import sys

from .goals import CAMPAIGNS, GOALS, NEW, Goal
from .keep_fuzz import keep_campaigns
from .machines import describe
from .render import render


def make(name: str) -> bool:
    print(f"== make {name}", flush=True)
    return subprocess.call(["make", "--no-print-directory", name]) == 0


def measure(goal: Goal) -> bool:
    for name in goal.description, *goal.files:
        (NEW / name).unlink(missing_ok=True)
    passed = make(goal.name)
    if passed or goal.has_verdict():
        describe(goal.kind, NEW / goal.description)
    return passed


def run_campaign(name: str) -> bool:
    """A campaign fails when it has a finding, and counts all the same."""
    table = NEW / CAMPAIGNS[name]
    table.unlink(missing_ok=True)
    clean = make(name)
    if table.exists() and not os.environ.get("BRIEF"):
        keep_campaigns(table)
    return clean


def main(names: list[str]) -> None:
    goals = {goal.name: goal for goal in GOALS}
    known = [*goals, *CAMPAIGNS]
    for name in names:
        if name not in known:
            raise SystemExit(f"The report has no goal {name}. It has: {' '.join(known)}")

    failed = []
    for name in names:
        passed = measure(goals[name]) if name in goals else run_campaign(name)
        if not passed:
            failed.append(name)
    render()
    if failed:
        retry = f"make report REPORT_GOALS='{' '.join(failed)}'"
        raise SystemExit(f"Some goals failed. To try only those again:\n    {retry}")


if __name__ == "__main__":
    main(sys.argv[1:])
