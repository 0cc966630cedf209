"""The results of the benchmark that runs inside Node.js."""

from dataclasses import dataclass
from pathlib import Path

from ..table import MISSING, group, read
from ..words import cost
from .cases import NEVER, Case, Run


@dataclass
class NodeRun(Run):
    decoder: str = ""
    runs: float = MISSING
    write_ns: float = 0
    turn_ns: float = 0
    p50_cut: float = 0
    p99_cut: float = 0
    max_cut: float = 0

    def __post_init__(self) -> None:
        self.strategy = self.decoder
        if self.turn_ns:
            self.strategy += f", {cost(self.turn_ns)} turns"
        if self.p50_cut:
            self.p50_us = NEVER
        if self.p99_cut:
            self.p99_us = NEVER
        if self.max_cut:
            self.max_us = NEVER


def label(run: NodeRun) -> str:
    seconds = f"{run.milliseconds / 1000:g} s"
    if run.scenario.startswith("attach"):
        words = f"backlogs in a process's first {seconds}"
    elif run.scenario.startswith("slow-consumer"):
        words = f"{seconds} behind a slow output"
    elif run.scenario in ("backlog", "costly", "turn"):
        words = "backlogs"
    else:
        words = f"the `{run.scenario}` scenario"
    return f"{words}, {cost(run.write_ns)} a write" if run.write_ns else words


def read_cases(results: Path) -> list[Case]:
    rows = read(results / "node.csv", NodeRun)
    scenarios = group(rows, lambda run: run.scenario)
    return [Case(label(runs[0]), runs) for runs in scenarios.values()]
