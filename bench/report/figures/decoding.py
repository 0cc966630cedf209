"""How fast and how well the kernel and its peers decode, with no loop."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..table import MISSING, group, most, ratio, read


@dataclass
class PeerRun:
    workload: str = ""
    decoder: str = ""
    bytes: float = MISSING
    # Missing if the output was wrong.
    seconds: float = MISSING

    @property
    def bytes_per_s(self) -> float:
        return ratio(self.bytes, self.seconds)


@dataclass
class Behaviour:
    input: str = ""
    decoder: str = ""
    outcome: str = ""


@dataclass
class Verdict:
    decoder: str = ""
    kind: str = ""
    verdict: str = ""
    severity: str = ""
    sent: str = ""


def read_calls(path: Path) -> dict[str, dict[str, float]]:
    """Bytes a second, by input and then by method."""
    calls: dict[str, dict[str, float]] = {}
    if path.exists():
        for call in json.loads(path.read_text())["benchmarks"]:
            name = call["run_name"].removesuffix("/manual_time")
            method, _, given = name.partition("/")
            calls.setdefault(given, {})[method] = call["bytes_per_second"]
    return calls


class Decoding:
    def __init__(self, results: Path) -> None:
        self.calls = read_calls(results / "throughput.json")
        self.methods = list(
            {method: None for row in self.calls.values() for method in row}
        )
        self.peers = read(results / "peers.csv", PeerRun)
        self.behaviour = read(results / "behaviour.csv", Behaviour)
        verdicts = read(results / "conform.csv", Verdict)
        self.verdicts = group(verdicts, lambda row: row.decoder)

    def filter_speed(self, workload: str) -> float:
        runs = self.runs_on(workload)
        return most(run.bytes_per_s for run in runs if run.decoder == "unmux")

    def fastest_peer(self, workload: str) -> PeerRun | None:
        """`cat` is there for scale, and decodes nothing."""
        peers = [
            run
            for run in self.runs_on(workload)
            if not run.decoder.startswith(("unmux", "cat")) and run.seconds > 0
        ]
        return max(peers, key=lambda run: run.bytes_per_s) if peers else None

    def runs_on(self, workload: str) -> list[PeerRun]:
        return [run for run in self.peers if run.workload == workload]
