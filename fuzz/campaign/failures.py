"""Sorts inputs by how they fail. fuzz/engines/trial.h says what a signature is."""
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .commands import batches, run, sanitizer_options
from .target import Target, has_scale

TRIAL_ENVIRONMENT = sanitizer_options("symbolize=0:handle_abort=1:handle_sigill=1")
UNREPEATABLE = "unrepeatable"


def signatures(target: Target, files: Sequence[Path]) -> dict[Path, str]:
    """The signature of an input that passes is empty."""
    lines: list[str] = []
    for batch in batches(files):
        output = run(target.program(), "classify", *batch, environment=TRIAL_ENVIRONMENT)
        lines += output.splitlines()
    return dict(zip(files, lines, strict=True))


def passing(target: Target, files: Sequence[Path]) -> list[Path]:
    return [file for file, signature in signatures(target, files).items() if not signature]


def complexity(data: bytes) -> tuple[bool, int]:
    return has_scale(data), len(data)


@dataclass
class Failure:
    """The simplest input that is known to give one signature."""

    signature: str
    data: bytes
    seed: Path | None = None  # one that gives it too
    earlier: Path | None = None  # a kept finding that gives it too
    out_of_time: bool = False


class Failures(dict[str, Failure]):
    def add(self, target: Target, signature: str, file: Path) -> None:
        """An earlier finding stays the example, so that each campaign does not keep another."""
        data = file.read_bytes()
        failure = self.setdefault(signature, Failure(signature, data))
        is_finding = file.parent in (target.findings, target.committed_findings)
        if file.parent == target.seeds:
            failure.seed = failure.seed or file
        if is_finding and (not failure.earlier or complexity(data) < complexity(failure.data)):
            failure.earlier = file
            failure.data = data
        elif not failure.earlier:
            failure.data = min(failure.data, data, key=complexity)

    def has_example(self, data: bytes) -> bool:
        return any(failure.data == data for failure in self.values())
