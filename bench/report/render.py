"""Usage: python3 -m bench.report.render

Remakes REPORT.md, its appendix and plots, and the README's figures. New
results replace the committed ones if they are fit to publish. If they are
not, they appear only in a copy of the report under build/report.
"""

import os
import shutil
from pathlib import Path

from . import store, templates
from .figures.machines import read_machine
from .goals import COMMITTED, GOALS, NEW, Goal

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
    store.gather(DRAFT / "results", remeasured)
    templates.write_all(DRAFT / "results", DRAFT)


def replace_folder(folder: Path, source: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)


def publish() -> None:
    for page in "REPORT.md", "README.md", "docs/appendix.md":
        shutil.copyfile(DRAFT / page, page)
    replace_folder(Path("docs/plots"), DRAFT / "docs/plots")
    replace_folder(COMMITTED, DRAFT / "results")
    print(
        "Wrote REPORT.md, docs/appendix.md, docs/plots and the README's "
        f"figures. Their results are in {COMMITTED}"
    )


def main() -> None:
    finished = [goal for goal in GOALS if goal.find_description(NEW)]
    fit = [goal for goal in finished if not objection(goal)]
    unfit = [goal for goal in finished if goal not in fit]
    brief = bool(os.environ.get("BRIEF"))

    if not brief:
        draft(fit)
        publish()
    if brief or unfit:
        draft(finished)
    for goal in unfit:
        print(
            f"Did not publish the new results of `make {goal.name}`: "
            f"{objection(goal)}. {DRAFT}/REPORT.md shows them"
        )


if __name__ == "__main__":
    main()
