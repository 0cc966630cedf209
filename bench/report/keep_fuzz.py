"""Usage: keep-fuzz.sh [TABLE]...

Adds the campaigns in each table to the committed ones. It also marks the
mutants, coverage and proof in build/results as results of the present code,
so that `make report-only` takes them.
"""

import sys
from pathlib import Path

from .goals import CAMPAIGN_DESCRIPTION, CAMPAIGNS, COMMITTED, GOALS, NEW
from .machines import describe
from .table import Cells, read, write


def identity(cells: Cells) -> frozenset[tuple[str, str]]:
    """Stays the same when a later release adds columns to a row's table."""
    return frozenset((name, cell) for name, cell in cells.items() if cell)


def keep_campaigns(table: Path) -> None:
    """Commits each row once. Those of a user's own decoder stay out."""
    if not table.is_file() or b"engine,target,sanitizer," not in table.read_bytes()[:30]:
        raise SystemExit(f"{table} is not a table of campaigns")
    ours = [row.text for row in read(table) if row.text["target"] != "adapter"]
    for name in CAMPAIGNS.values():
        kept: list[Cells] = [row.text for row in read(COMMITTED / name)]
        known = set(map(identity, kept))
        for cells in ours:
            if name == f"fuzz-{cells['engine']}.csv" and identity(cells) not in known:
                known.add(identity(cells))
                kept.append(cells)
        write(COMMITTED / name, kept)
        print(f"{COMMITTED / name} has {len(kept)} rows")
    describe("fuzz", COMMITTED / CAMPAIGN_DESCRIPTION)


def main(tables: list[str]) -> None:
    for table in tables:
        keep_campaigns(Path(table))
    for goal in GOALS:
        if goal.has_verdict():
            describe(goal.kind, NEW / goal.description)
            print(f"The report will take the results of `make {goal.name}`")


if __name__ == "__main__":
    main(sys.argv[1:])
