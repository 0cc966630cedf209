"""Turns what the measuring program saw into figures. They have the names of the columns, which
docs/benchmarks.md defines. One that does not apply is left out."""
import math
from dataclasses import dataclass
from statistics import median_high

from settings import Settings
from strategy import Strategy

Figures = dict[str, float]

# When something was due and when its wait ended, in nanoseconds after the start of the probes.
Wait = tuple[float, float]

PERCENTILES = dict(p50=0.5, p75=0.75, p90=0.9, p95=0.95, p99=0.99, p999=0.999, max=1)


def percentiles(waits: list[Wait], prefix: str = "") -> Figures:
    lengths = sorted((ended - due) / 1000 for due, ended in waits) or [0]
    return {
        f"{prefix}{name}_us": lengths[min(int(fraction * len(lengths)), len(lengths) - 1)]
        for name, fraction in PERCENTILES.items()
    }


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0


class Run:
    """One run of one strategy, from the lines that run.c and waits.c print."""

    def __init__(self, text: str, settings: Settings) -> None:
        lines = map(str.split, text.splitlines())
        self.series = {name: list(map(float, numbers)) for name, *numbers in lines}
        self.settings = settings
        self.figures = self.count() | self.time()

    def __getitem__(self, name: str) -> float:
        return self.series[name][0]

    def waits(self, name: str) -> list[Wait]:
        return list(zip(self.series[name][0::2], self.series[name][1::2]))

    def cut_short(self, *names: str) -> list[float]:
        """The lengths of the waits that were unfinished when the run closed."""
        closed = self["closed"]
        waits = (wait for name in names for wait in self.waits(name))
        return [(closed - due) / 1000 for due, ended in waits if ended == closed]

    def count(self) -> Figures:
        seconds = self.settings.milliseconds / 1000
        shares = self.series["bytes"]
        figures = {name: self[name] for name in ("peak_kib", "stolen_percent", "feeder_late_us")}
        figures["connections"] = len(shares)
        figures["frames_per_s"] = sum(self.series["frames"]) / seconds
        figures["bytes_per_s"] = sum(shares) / seconds
        figures["lines_per_s"] = sum(shares) / seconds / self["line_size"]
        figures["bytes_per_cpu_s"] = ratio(sum(shares), self["cpu_seconds"])
        figures["least_share"] = ratio(min(shares, default=0), max(shares, default=0))
        figures["cpu_percent"] = 100 * self["cpu_seconds"] / seconds
        if shares and (self.settings.rate or self.settings.burst_ms):
            offered = self["offered_bytes"]
            figures["delivered"] = min(1, sum(shares) / offered) if offered else 1
        return figures

    def time(self) -> Figures:
        figures = percentiles(self.waits("quiet"))
        figures |= percentiles(self.waits("request"), "request_")
        figures |= percentiles(self.waits("timer"), "timer_")
        if self.series["busy"]:
            figures |= percentiles(self.waits("busy"), "busy_")
        figures["samples"] = len(self.waits("quiet"))
        figures["unanswered"] = len(self.cut_short("quiet"))
        figures["cut_us"] = min(self.cut_short("quiet", "request", "timer"), default=0)
        figures["busy_cut_us"] = min(self.cut_short("busy"), default=0)
        return figures

    def timeline(self) -> list[Figures]:
        """The figures of each equal slice of the run."""
        length_ms = self.settings.milliseconds
        ramped_bytes = self.series["ramped_bytes"]
        ramp_bytes = self.settings.rate * self["line_size"] * length_ms / 1000
        count = len(ramped_bytes)
        quiet = self.waits("quiet")
        slices = []
        for index, delivered in enumerate(ramped_bytes):
            waits = [wait for wait in quiet if wait[0] * count // (length_ms * 1e6) == index]
            figures = percentiles(waits) | {"load": 0, "backlog_bytes": 0}
            figures["ms"] = length_ms * (index + 1) // count
            part = (index + 1) / count
            if self.settings.ramp:
                figures["load"] = 0.5 + part
            if self.settings.ramp and self.figures["connections"]:
                figures["backlog_bytes"] = ramp_bytes * (part + part**2) / 2 - delivered
            slices.append(figures)
        return slices


def medians(runs: list[Figures]) -> Figures:
    return {name: median_high(run[name] for run in runs) for name in runs[0]}


def estimate(name: str, values: list[float]) -> Figures:
    """The median and its interval by the sign test, which assumes nothing of the noise: it leaves
    out as many values at each end as keeps the chance of missing the true median within 5%."""
    values = sorted(values)
    count = len(values)
    out = 0
    while sum(math.comb(count, below) for below in range(out + 2)) / 2**count <= 0.025:
        out += 1
    return {name: median_high(values), f"{name}_low": values[out], f"{name}_high": values[-1 - out]}


def summarise(runs: list[Figures], baseline: list[Figures]) -> Figures:
    """One strategy's figures over all its runs. The baseline's are from the same repeats."""
    row = medians(runs)
    for name in "max_us", "request_max_us", "feeder_late_us":
        row[name] = max(run[name] for run in runs)
    for name in "cut_us", "busy_cut_us":
        row[name] = min((run[name] for run in runs if run[name]), default=0)
    for name in "p50_us", "p99_us", "frames_per_s":
        row[name.replace("_", "_low_", 1)] = min(run[name] for run in runs)
        row[name.replace("_", "_high_", 1)] = max(run[name] for run in runs)
    for name, of in ("speed", "bytes_per_s"), ("cpu_speed", "bytes_per_cpu_s"):
        row |= estimate(name, [ratio(run[of], base[of]) for run, base in zip(runs, baseline)])
    return row


@dataclass
class Row:
    """One strategy on one load."""

    strategy: Strategy
    baseline: Strategy
    settings: Settings
    figures: Figures
    timeline: list[Figures]

    def __getitem__(self, name: str) -> float:
        return self.figures[name]

    @property
    def share(self) -> float:
        """Of the offered lines or, where sockets are kept full, of the baseline's."""
        return self.figures.get("delivered", self["speed"])

    def is_cut(self, wait: str) -> bool:
        """Whether the run ended before this wait did, so that its figure is a lower bound."""
        cut = self["busy_cut_us" if wait.startswith("busy") else "cut_us"]
        return 0 < cut <= self[wait]

    def ms(self, wait: str) -> str:
        value = self[wait] / 1000
        number = f"{value:.3g}" if value < 100 else f"{value:.0f}"
        return f"over {number} ms" if self.is_cut(wait) else f"{number} ms"
