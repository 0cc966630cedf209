"""Reads and writes result files.

Releases only add files and columns. So a missing file has no rows, and a
missing number is NaN, which survives arithmetic and prints as "not measured".
"""

import csv
import dataclasses
import math
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any, TypeVar

MISSING = math.nan

Cells = dict[str, str]
Row = TypeVar("Row")
Key = TypeVar("Key", bound=Hashable)


def read_cells(path: Path) -> list[Cells]:
    if not path.exists():
        return []
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, restval="")
        rows = []
        for cells in reader:
            if None in cells:
                raise SystemExit(f"{path}:{reader.line_num}: too many cells")
            rows.append(cells)
    return rows


def write_cells(path: Path, rows: list[Cells]) -> None:
    columns = list({name: None for cells in rows for name in cells})
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def read(path: Path, kind: type[Row]) -> list[Row]:
    """Reads each row into a dataclass, whose fields name the columns."""
    rows = []
    for line, cells in enumerate(read_cells(path), start=2):
        values: dict[str, Any] = {}
        for field in dataclasses.fields(kind):
            cell = cells.get(field.name)
            if not cell:
                continue
            try:
                values[field.name] = field.type(cell)
            except ValueError:
                raise SystemExit(
                    f"{path}:{line}: {field.name} is {cell!r}, not a number"
                )
        rows.append(kind(**values))
    return rows


def group(
    rows: Iterable[Row], key: Callable[[Row], Key]
) -> dict[Key, list[Row]]:
    """Groups rows, in the order in which their keys first appear."""
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def measured(number: float) -> bool:
    return not math.isnan(number)


def most(numbers: Iterable[float]) -> float:
    return max(filter(measured, numbers), default=MISSING)


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else MISSING
