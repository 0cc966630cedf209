"""The gateway example against its greedy twin, on a real daemon."""

from dataclasses import dataclass
from pathlib import Path

from ..table import MISSING, most, read


@dataclass
class GatewayRun:
    callback: str = ""
    containers: float = MISSING
    line_ns: float = MISSING
    lines: float = MISSING
    seconds: float = MISSING
    peak_kib: float = MISSING
    requests: float = MISSING
    p50_ms: float = MISSING
    p99_ms: float = MISSING
    max_ms: float = MISSING
    cpu_seconds: float = MISSING
    clients: float = MISSING
    stalled: float = MISSING
    dropped: float = MISSING

    @property
    def strategy(self) -> str:
        return "unmux" if self.callback == "yielding" else self.callback


class Gateway:
    def __init__(self, results: Path) -> None:
        self.runs = read(results / "recipe.csv", GatewayRun)

    def longest(self, strategy: str) -> GatewayRun | None:
        lines = most(run.lines for run in self.runs)
        runs = (run for run in self.runs if run.lines == lines)
        return next((run for run in runs if run.strategy == strategy), None)
