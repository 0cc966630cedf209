"""Campaigns, findings, coverage, mutants and the proof."""

from dataclasses import dataclass
from pathlib import Path

from ..goals import CAMPAIGNS
from ..table import MISSING, measured, ratio, read
from .machines import this_kernel

DEFAULT_MAX_SIZE = 16 << 20

# The files that `make prove` reads. docs/proof.md lists what it leaves open.
PROVED_FILES = "unmux.h", "unmux.c", "unmux_drain.c", "unmux_split.c"


@dataclass
class Campaign:
    """One engine's work on one target."""

    engine: str = ""
    target: str = ""
    sanitizer: str = ""
    kernel: str = ""
    cpu_seconds: float = MISSING
    max_size: float = MISSING
    executions: float = MISSING
    findings: float = MISSING


@dataclass
class Finding:
    date: str = ""
    target: str = ""
    cause: str = ""
    test: str = ""
    summary: str = ""


@dataclass
class Coverage:
    file: str = ""
    lines: float = MISSING
    lines_missed: float = MISSING
    branches: float = MISSING
    branches_missed: float = MISSING

    @property
    def is_proved(self) -> bool:
        return self.file in PROVED_FILES


@dataclass
class Mutants:
    """The verdicts on one file's mutants."""

    file: str = ""
    generated: float = MISSING
    sampled: float = MISSING
    killed: float = 0
    caught: float = 0
    survived: float = 0
    equivalent: float = 0

    @property
    def is_sample(self) -> bool:
        return self.sampled < self.generated

    @property
    def judged(self) -> float:
        return self.killed + self.caught + self.survived

    @property
    def seeds_score(self) -> float:
        return ratio(self.killed, self.judged)

    @property
    def score(self) -> float:
        return ratio(self.killed + self.caught, self.judged)


@dataclass
class PlantedBug:
    """Each engine's time is in seconds, or a word that says why it is not."""

    libfuzzer_s: str = ""
    afl_s: str = ""

    @property
    def found_by_both(self) -> bool:
        return self.libfuzzer_s[:1].isdigit() and self.afl_s[:1].isdigit()


@dataclass
class Proof:
    machine: str = ""
    proved: float = MISSING
    goals: float = MISSING


class Fuzzing:
    def __init__(self, results: Path, ledger: Path) -> None:
        self.campaigns = [
            campaign
            for name in CAMPAIGNS.values()
            for campaign in read(results / name, Campaign)
        ]
        self.findings = read(ledger, Finding)
        coverage = read(results / "fuzz-coverage.csv", Coverage)
        self.kernel_files = [row for row in coverage if "/" not in row.file]
        scores = read(results / "fuzz-score.csv", Mutants)
        self.mutants = [row for row in scores if measured(row.score)]
        self.bugs = read(results / "fuzz-mutants.csv", PlantedBug)
        self.proofs = read(results / "proof.csv", Proof)

    def current_campaigns(self) -> list[Campaign]:
        """Only those on the present code, at the default size."""
        return [
            campaign
            for campaign in self.campaigns
            if campaign.kernel == this_kernel()
            and campaign.max_size == DEFAULT_MAX_SIZE
        ]
