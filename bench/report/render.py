"""Remakes REPORT.md, its appendix and plots, and the README's figures.

New results replace the committed ones if they are fit to publish. If they are
not, they appear only in a copy of the report under build/report.
"""

import os
import shutil
from pathlib import Path

from . import store, templates
from .goals import COMMITTED, GOALS, NEW, Goal
from .machines import read_machine

# Laid out like the top of the tree. Nothing is replaced until all of it has been made.
DRAFT = Path("build/report")


def objection(goal: Goal) -> str:
    """Why the goal's new results cannot be published, if there is a reason."""
    description = NEW / goal.description
    if not description.exists():
        return "they are from an earlier release"
    machine = read_machine(description)
    if machine.brief:
        return "brief runs measure nothing"
    if not machine.ran_this_kernel:
        return "the kernel has changed since they were measured"
    for path in (NEW / name for name in goal.files):
        if not path.exists():
            return f"{path} is missing"
        if path.stat().st_mtime > description.stat().st_mtime:
            return f"a later run has rewritten {path}"
    return ""


def draft(remeasured: list[Goal]) -> None:
    shutil.rmtree(DRAFT, ignore_errors=True)
    store.gather(DRAFT / COMMITTED, remeasured)
    templates.write_all(DRAFT / COMMITTED, DRAFT)


def render() -> None:
    finished = [goal for goal in GOALS if goal.find_description(NEW)]
    unfit = [goal for goal in finished if objection(goal)]
    brief = bool(os.environ.get("BRIEF"))

    if not brief:
        draft([goal for goal in finished if goal not in unfit])
        shutil.rmtree("docs/plots", ignore_errors=True)
        for path in filter(Path.is_file, DRAFT.rglob("*")):
            published = path.relative_to(DRAFT)
            published.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, published)
        print(f"Wrote REPORT.md, its appendix and plots, and the README's figures from {COMMITTED}")
    if brief or unfit:
        draft(finished)
    for goal in unfit:
        print(f"Only {DRAFT}/REPORT.md has the new results of {goal.name}: {objection(goal)}")
