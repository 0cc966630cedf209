"""Runs build/latency, and reads the rows that it writes."""
import csv
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BRIEF = bool(os.environ.get("BRIEF"))
FOLDER = Path("build/results")
MOST_STOLEN_PERCENT = 2  # as in advice.c

LEGEND = """\
One libuv thread decodes many busy logs. Meanwhile, how long does a message on a quiet
connection wait, and how long does another request, such as a health check?
Each table also shows what the busy logs get: their share of lines, and how late those
were at p99, in ms. ">" means that the run ended before the wait did. "stolen" is the
time that other programs took from the benchmark's cores."""


@dataclass
class Row:
    """One strategy on one load. docs/benchmarks.md defines the columns."""

    cells: dict[str, str]

    def __getitem__(self, column: str) -> float:
        return float(self.cells[column])

    @property
    def scenario(self) -> str:
        return self.cells["scenario"]

    @property
    def label(self) -> str:
        """The strategy's name in print."""
        return self.cells["drain"].replace("timed", "unmux").replace("fair", "unmux-count")

    @property
    def share(self) -> float:
        """Of the offered lines or, where sockets are kept full, of the baseline's."""
        return self["delivered" if self.cells["delivered"] else "speed"]

    def is_cut(self, wait: str) -> bool:
        """Whether the run ended before this wait did."""
        cut = self["busy_cut_us" if wait.startswith("busy") else "cut_us"]
        return 0 < cut <= self[wait]

    def ms(self, wait: str) -> str:
        value = self[wait] / 1000
        number = f"{value:.2g}" if value < 10 else f"{value:.0f}"
        return f"over {number} ms" if self.is_cut(wait) else f"{number} ms"


class Results:
    """A CSV file that starts empty, and gains the rows of each measurement."""

    def __init__(self, path: Path, user_flags: list[str]) -> None:
        self.path = path
        self.user_flags = user_flags
        self.rows: list[Row] = []
        path.write_text("")

    def measure(self, scenario: str, defaults: str, fixed: str = "") -> dict[str, Row]:
        """Prints a table, and returns its rows by label. The user's flags replace the defaults,
        but not what is fixed. A case that cannot run here is left out, with a message."""
        flags = ["--repeats", "3", *defaults.split(), *self.user_flags, *fixed.split()]
        new = self.run([*flags, "--scenario", scenario, "--tables-only"], may_skip=True)
        return {row.label: row for row in new}

    def run(self, flags: list[str], may_skip: bool = False) -> list[Row]:
        sys.stdout.flush()
        command = ["build/latency", *flags, "--csv", str(self.path), "--append"]
        done = subprocess.run(command, stderr=subprocess.PIPE if may_skip else None, text=True)
        complaint = done.stderr or ""
        sys.stderr.write(complaint)
        skipped = "raise ulimit -n" in complaint or "each set the load" in complaint
        if done.returncode != 0 and not skipped:
            sys.exit(done.returncode)
        with self.path.open() as file:
            new = [Row(cells) for cells in csv.DictReader(file)][len(self.rows):]
        self.rows += new
        return new


def noise_warning(rows: list[Row]) -> str:
    """A sentence, or nothing if the machine was quiet."""
    stolen = sum(row["stolen_percent"] for row in rows) / max(len(rows), 1)
    if stolen <= MOST_STOLEN_PERCENT:
        return ""
    return f"This machine is too noisy to judge: other programs took {stolen:.0f}% of a core."
