"""The table that is printed for each load."""
from figures import Row
from settings import Settings

LEGEND = """\
One libuv thread decodes many busy logs. Meanwhile, how long does a message on a quiet
connection wait, and how long does another request, such as a health check?
Each table also shows what the busy logs get: their share of lines, and how late those
were at p99. Figures are medians of several runs, but "max" is the worst. Waits are in
ms, and ">" means that the run ended before the wait did. "stolen" is the time that
other programs took from the benchmark's cores."""

LINE = "{:11} {:>7} {:>7} {:>7} {:>7} {:>11} {:>7} {:>9} {:>4} {:>5} {:>6}  {}"
GROUPS = "            ---- quiet wait, ms --- request --------- busy lines --------"


def question(s: Settings) -> str:
    if s.docker:
        load = f"dockerd sends {'live' if s.warm_up else 'stored'} logs"
    elif s.rate:
        load = f"{s.rate} lines a second ({s.load:.0%} load)"
        load += "" if s.warm_up else ", after full sockets"
    else:
        load = "the load rises past capacity" if s.ramp else s.about
    logs = f"{s.connections} busy connection{'s' if s.connections > 1 else ''}"
    cost = f"{s.sink_ns / 1000:g} us a line"
    message = f"\nA quiet message has {s.probe_frames} lines." if s.probe_frames > 1 else ""
    return f"{s.scenario}: {logs} of {s.input or s.workload}, at {cost}; {load}.{message}"


def wait_cell(row: Row, wait: str) -> str:
    if wait not in row.figures:
        return "-"
    ms = row[wait] / 1000
    if row.is_cut(wait):
        return f">{int(ms)}"
    return f"{ms:.3f}" if ms < 10 else f"{ms:.1f}"


def line(row: Row) -> str:
    return LINE.format(
        row.strategy.label,
        *(wait_cell(row, wait) for wait in ("p50_us", "p99_us", "max_us", "request_p99_us")),
        "-" if row.strategy.unloaded else f"{row.share:.1%}",
        wait_cell(row, "busy_p99_us"),
        f"{row['lines_per_s']:.0f}",
        f"{row['cpu_percent']:.0f}%",
        f"{row['peak_kib'] / 1024:.1f}",
        f"{row['stolen_percent']:.0f}%",
        row.strategy.about,
    )


def table(rows: list[Row]) -> str:
    offered = any("delivered" in row.figures for row in rows)
    share = "delivered" if offered else f"of {rows[0].baseline.label}"
    names = "p50", "p99", "max", "p99", share, "late", "a second", "CPU", "MiB", "stolen"
    return "\n".join([GROUPS, LINE.format("strategy", *names, "").rstrip(), *map(line, rows)])
