"""The gateway example against its greedy twin, on a real daemon."""

from dataclasses import dataclass
from pathlib import Path

from ..table import MISSING, read


@dataclass
class GatewayRun:
    callback: str = ""
    containers: float = MISSING
    line_ns: float = MISSING
    lines: float = MISSING
    seconds: float = MISSING
    peak_kib: float = MISSING
    p99_ms: float = MISSING
    cpu_seconds: float = MISSING
    clients: float = MISSING
    stalled: float = MISSING
    dropped: float = MISSING


def read_longest(results: Path) -> dict[str, GatewayRun]:
    """Each callback's run on the whole logs, which is its last."""
    runs = read(results / "recipe.csv", GatewayRun)
    return {run.callback: run for run in runs}
