"""How fast and how well the kernel and its peers decode, with no loop."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..table import MISSING, group, ratio, read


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
