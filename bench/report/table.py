"""Reads and writes result files.

Releases only add files and columns. So a missing file has no rows, and a
missing number is NaN, which survives arithmetic and prints as "not measured".
"""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

MISSING = math.nan

Cells = dict[str, str]


class Row:
    """`row.COLUMN` is a number, and `row.text[COLUMN]` is the cell as it was written."""

    def __init__(self, cells: Cells, place: str = "") -> None:
        self.text = defaultdict(str, cells)
        self.place = place

    def __getattr__(self, column: str) -> float:
        return self.number(column)

    def number(self, column: str) -> float:
        cell = self.text.get(column)
        try:
            return float(cell) if cell else MISSING
        except ValueError:
            raise SystemExit(f"{self.place}: {column} is {cell!r}, not a number")

    def put(self, column: str, number: float) -> None:
        self.text[column] = str(number)


def read(path: Path) -> list[Row]:
    if not path.exists():
        return []
    rows = []
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, restval="")
        for cells in reader:
            place = f"{path}:{reader.line_num}"
            if None in cells:
                raise SystemExit(f"{place}: too many cells")
            rows.append(Row(cells, place))
    return rows


def write(path: Path, rows: list[Cells]) -> None:
    columns = list({name: None for cells in rows for name in cells})
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def measured(number: float) -> bool:
    return not math.isnan(number)


def most(rows: Iterable[Row], column: str) -> float:
    return max(filter(measured, (row.number(column) for row in rows)), default=MISSING)


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else MISSING
