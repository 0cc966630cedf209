"""Campaigns, findings, coverage, mutants and the proof."""

from dataclasses import dataclass
from pathlib import Path

from ..goals import CAMPAIGNS
from ..table import MISSING, group, measured, ratio, read, total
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
    seconds: float = MISSING
    cpu_seconds: float = MISSING
    max_size: float = MISSING
    executions: float = MISSING
    findings: float = MISSING

    @property
    def on_this_kernel(self) -> bool:
        return self.kernel == this_kernel()


@dataclass
class Effort:
    """The totals of some campaigns."""

    campaigns: list[Campaign]

    def sum(self, column: str, **wanted: str) -> float:
        """Sums a column, over the campaigns that have the wanted values."""
        chosen = [
            getattr(campaign, column)
            for campaign in self.campaigns
            if wanted.items() <= vars(campaign).items()
        ]
        return total(chosen) if chosen else 0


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
    def lines_reached(self) -> float:
        return self.lines - self.lines_missed

    @property
    def branches_reached(self) -> float:
        return self.branches - self.branches_missed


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

    bug: str = ""
    target: str = ""
    start: str = "nothing"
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
        self.coverage = read(results / "fuzz-coverage.csv", Coverage)
        scores = read(results / "fuzz-score.csv", Mutants)
        self.mutants = [row for row in scores if measured(row.score)]
        self.bugs = read(results / "fuzz-mutants.csv", PlantedBug)
        self.proofs = read(results / "proof.csv", Proof)

    def by_target(self) -> dict[str, Effort]:
        """Only campaigns on the present code, at the default size."""
        counted = [
            campaign
            for campaign in self.campaigns
            if campaign.on_this_kernel
            and campaign.max_size == DEFAULT_MAX_SIZE
        ]
        groups = group(counted, lambda campaign: campaign.target)
        return {target: Effort(groups[target]) for target in sorted(groups)}

    def by_setup(self) -> list[Effort]:
        """Every campaign, grouped with those that ran in the same way."""
        groups = group(
            self.campaigns,
            lambda c: (not c.on_this_kernel, c.target, c.engine, c.sanitizer),
        )
        return [Effort(groups[setup]) for setup in sorted(groups)]

    def kernel_files(self) -> list[Coverage]:
        return [row for row in self.coverage if "/" not in row.file]

    def unproved_files(self) -> list[Coverage]:
        files = self.kernel_files()
        return [row for row in files if row.file not in PROVED_FILES]
