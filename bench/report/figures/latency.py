"""The latency benchmark's results. docs/benchmarks.md has their columns."""

from dataclasses import dataclass
from pathlib import Path

from ..table import MISSING, measured, read
from ..words import cost, count, counted, memory, percent
from .cases import NEVER, Case, Run

USUAL_SINK_NS = 100

# What sets a scenario apart from plain backlogs.
SCENARIOS = {
    "attach": " that arrive at once",
    "bursts": " that come in bursts",
    "mixed": ", some with costly lines",
    "change": " whose lines turn costly",
    "output": " that share a slow output",
    "snowball": " under a rising load",
    "back": " and a slow output, with back-pressure",
    "no": " and a slow output, without back-pressure",
}


def strategy_name(drain: str) -> str:
    if drain.startswith("timed-"):
        return f"unmux, {drain.removeprefix('timed-')} µs turns"
    return {"timed": "unmux", "fair": "unmux, counted turns"}.get(drain, drain)


def unless_cut(wait_us: float, cut_us: float) -> float:
    return NEVER if 0 < cut_us <= wait_us else wait_us


@dataclass
class LatencyRun(Run):
    drain: str = ""
    source: str = "simulated"
    workload: str = "logs"
    connections: float = MISSING
    sink_ns: float = MISSING
    rate: float = 0
    load: float = 0
    probe_frames: float = 1
    late_bytes: float = 0
    turn_us: float = MISSING
    repeats: float = MISSING
    samples: float = MISSING
    unanswered: float = 0
    cut_us: float = MISSING
    busy_cut_us: float = MISSING
    least_share: float = MISSING
    feeder_late_us: float = MISSING
    stolen_percent: float = MISSING

    def __post_init__(self) -> None:
        self.strategy = strategy_name(self.drain)
        cut_us = self.cut_us if measured(self.cut_us) else self.likely_cut()
        self.p50_us = unless_cut(self.p50_us, cut_us)
        self.p99_us = unless_cut(self.p99_us, cut_us)
        self.max_us = unless_cut(self.max_us, cut_us)
        self.request_p99_us = unless_cut(self.request_p99_us, cut_us)
        self.busy_p99_us = unless_cut(self.busy_p99_us, self.busy_cut_us)
        if self.rate and not measured(self.delivered):
            self.delivered = min(self.frames_per_s / self.rate, 1)

    def likely_cut(self) -> float:
        """With no `cut_us`, the unanswered messages count as the slowest."""
        if self.unanswered >= self.samples / 2:
            return self.p50_us
        if self.unanswered >= self.samples / 100:
            return self.p99_us
        return self.max_us if self.unanswered else 0


def describe_load(run: LatencyRun) -> str:
    if run.source == "dockerd":
        kind = "live" if run.scenario.endswith("live") else "stored"
        return counted(run.connections, f"{kind} log") + " from dockerd"
    if run.late_bytes:
        return f"a log of {memory(run.late_bytes / 1024)} in memory"

    trait = SCENARIOS.get(run.scenario.split("-")[0], "")
    if run.rate:
        logs = counted(run.connections, "log")
        return f"{logs} at {percent(run.load)} load{trait}"
    return counted(run.connections, "backlog") + trait


def label(run: LatencyRun) -> str:
    words = describe_load(run)
    if run.workload not in ("logs", "input"):
        words += f", `{run.workload}` workload"
    if run.sink_ns != USUAL_SINK_NS and run.scenario != "change":
        words += f", {cost(run.sink_ns)} a line"
    if run.probe_frames > 1:
        words = f"a message of {count(run.probe_frames)} lines beside {words}"
    return words


def ran_together(earlier: list[LatencyRun], run: LatencyRun) -> bool:
    """A case's rows are neighbours. `idle` has no load to tell it by."""
    last = earlier[-1]
    repeated = any(run.drain == other.drain for other in earlier)
    same_load = last.drain == "idle" or label(last) == label(run)
    return last.scenario == run.scenario and same_load and not repeated


def read_cases(results: Path, *files: str) -> list[Case]:
    cases: list[list[LatencyRun]] = []
    for name in files:
        for run in read(results / name, LatencyRun):
            if cases and ran_together(cases[-1], run):
                cases[-1].append(run)
            else:
                cases.append([run])
    return [Case(label(runs[-1]), runs) for runs in cases]
