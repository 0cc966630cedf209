"""The tables that campaigns write. Columns are added, and never dropped or redefined."""
import csv
import fcntl
from collections.abc import Mapping, Sequence
from pathlib import Path

from .target import CAMPAIGNS

RESULTS = Path("build/results")
HISTORY = CAMPAIGNS / "history.csv"

Row = Mapping[str, object]


def write_table(path: Path, rows: Sequence[Row]) -> None:
    """A row from before a column was added leaves it empty."""
    columns = list(dict.fromkeys(column for row in reversed(rows) for column in row))
    draft = path.with_suffix(".draft")
    with draft.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    draft.replace(path)


def record(engine: str, rows: Sequence[Row]) -> int:
    """Returns the executions of all campaigns so far."""
    with (CAMPAIGNS / "history.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # another campaign may be running
        lines = HISTORY.read_text().splitlines() if HISTORY.exists() else []
        history = [*csv.DictReader(lines), *rows]
        write_table(HISTORY, history)
        write_table(RESULTS / f"fuzz-{engine}.csv", rows)
    return sum(int(str(row["executions"])) for row in history)
