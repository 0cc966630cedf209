"""A series of comparisons, which are printed and written to CSV files as they finish."""
import csv
import os
import sys
from collections.abc import Mapping

from figures import Row
from measure import measure, raise_descriptor_limit
from settings import Settings, parse
from table import question, table

BRIEF = bool(os.environ.get("BRIEF"))

# Programs read these files, so columns are only ever added, at the end.
COLUMNS = """scenario drain connections p50_us p99_us max_us frames_per_s bytes_per_s p75_us p90_us
    p95_us p999_us p50_low_us p50_high_us p99_low_us p99_high_us frames_low_per_s frames_high_per_s
    samples unanswered timer_p50_us timer_p99_us least_share cpu_percent peak_kib workload sink_ns
    budget_bytes budget_frames budget_us late_bytes milliseconds repeats turn_us cut_us
    feeder_late_us probe_frames rate load request_p50_us request_p99_us request_max_us baseline
    speed speed_low speed_high cpu_speed cpu_speed_low cpu_speed_high source delivered busy_p50_us
    busy_p99_us busy_cut_us stolen_percent""".split()
TIMELINE_COLUMNS = "scenario drain ms load backlog_bytes p50_us p99_us cut_us".split()


class CsvFile:
    """It is opened at once, so that a bad path does not waste a measurement."""

    def __init__(self, path: str, columns: list[str], append: bool = False) -> None:
        try:
            file = open(path or os.devnull, "a" if append else "w", buffering=1)
            self.writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
            if not file.seekable() or file.tell() == 0:
                self.writer.writeheader()
        except OSError as error:
            sys.exit(f"latency: {path}: {error.strerror}")

    def write(self, cells: Mapping[str, object]) -> None:
        self.writer.writerow({name: cell_text(value) for name, value in cells.items()})


def cell_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.4g}" if abs(value) < 100 else f"{value:.0f}"


def cells_of(row: Row) -> dict[str, object]:
    return vars(row.settings) | row.figures | {
        "drain": row.strategy.name + row.strategy.suffix,
        "baseline": row.baseline.name + row.baseline.suffix,
        "turn_us": row.strategy.turn_ns / 1000,
        "late_bytes": row.settings.late_joiner,
        "load": row.settings.load,
        "source": "dockerd" if row.settings.docker else "simulated",
    }


class Results:
    def __init__(self, user_flags: list[str], path: str = "", timeline: str = "") -> None:
        """The paths are those to use if the user's flags name none."""
        given = parse(user_flags)[0]
        self.user_flags = user_flags
        self.path = given.csv or path
        self.file = CsvFile(self.path, COLUMNS, given.append)
        self.timeline = CsvFile(given.timeline or timeline, TIMELINE_COLUMNS, given.append)
        self.rows: list[Row] = []

    def compare(self, settings: Settings) -> list[Row]:
        """A load that cannot run here gives a message, and no rows."""
        if obstacle := settings.conflict or raise_descriptor_limit(settings):
            print(f"latency: skipping {settings.scenario}: {obstacle}", file=sys.stderr)
            return []
        print(f"\n{question(settings)}", flush=True)
        rows = measure(settings)
        print(table(rows), flush=True)
        for row in rows:
            self.file.write(cells_of(row))
            for figures in row.timeline:
                self.timeline.write(cells_of(row) | figures)
        self.rows += rows
        return rows

    def measure(self, scenario: str, defaults: str, fixed: str = "") -> dict[str, Row]:
        """Returns the rows by label. The user's flags replace the defaults, not what is fixed."""
        flags = ["--repeats", "3", *defaults.split(), *self.user_flags, *fixed.split()]
        [settings] = parse([*flags, "--scenario", scenario])
        return {row.strategy.label: row for row in self.compare(settings)}
