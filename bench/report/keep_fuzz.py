"""Usage: keep-fuzz.sh [TABLE]...

Adds the campaigns in each table to the committed ones. It also marks the
mutants, coverage and proof in build/results as results of the present code,
so that `make report-only` takes them.
"""

import sys
from pathlib import Path

from .figures.machines import describe
from .goals import CAMPAIGN_DESCRIPTION, COMMITTED, GOALS, NEW
from .store import add_campaigns
from .table import read_cells


def keep_campaigns(tables: list[Path]) -> None:
    for table in tables:
        if not table.is_file():
            raise SystemExit(f"{table}: no such file")
        if b"engine,target,sanitizer," not in table.read_bytes()[:30]:
            raise SystemExit(f"{table} is not a table of campaigns")
    add_campaigns([row for table in tables for row in read_cells(table)])
    describe("fuzz", COMMITTED / CAMPAIGN_DESCRIPTION)


def main(tables: list[Path]) -> None:
    if tables:
        keep_campaigns(tables)
    for goal in GOALS:
        has_results = all((NEW / name).exists() for name in goal.files)
        if goal.kind == "fuzz" and has_results:
            describe(goal.kind, NEW / goal.description)
            print(f"The report will take the results of `make {goal.name}`")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
