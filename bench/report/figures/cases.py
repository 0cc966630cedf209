"""A case is one load, on which several strategies ran side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..table import MISSING, ratio
from ..words import wait

# The wait of a message that the end of the run left unanswered. The file holds
# how long it had waited so far, which says only how long the run was.
NEVER = math.inf

# The last two set a timer for each frame, and so decode almost nothing.
NOT_RIVALS = "unmux", "idle", "timer", "docker-stream-cleanser"


@dataclass
class Run:
    """One strategy's results. The fields but the first are columns."""

    strategy: str = ""
    scenario: str = ""
    milliseconds: float = MISSING
    p50_us: float = MISSING
    p99_us: float = MISSING
    max_us: float = MISSING
    request_p99_us: float = MISSING
    busy_p99_us: float = MISSING
    delivered: float = MISSING
    frames_per_s: float = MISSING
    bytes_per_s: float = MISSING
    baseline: str = ""
    speed: float = MISSING
    speed_low: float = MISSING
    speed_high: float = MISSING
    cpu_speed: float = MISSING
    peak_kib: float = MISSING


@dataclass
class Case:
    label: str
    runs: Sequence[Run]

    @property
    def scenario(self) -> str:
        return self.runs[0].scenario

    @property
    def unmux(self) -> Run:
        return self.of("unmux")

    @property
    def rivals(self) -> list[Run]:
        return [r for r in self.runs if not r.strategy.startswith(NOT_RIVALS)]

    def ran(self, *strategies: str) -> bool:
        return set(strategies) <= {run.strategy for run in self.runs}

    def of(self, strategy: str) -> Run:
        """A strategy that did not run has every figure missing."""
        matches = (run for run in self.runs if run.strategy == strategy)
        return next(matches, type(self.runs[0])())

    def share(self, rival: str, column: str = "speed") -> float:
        """unmux's throughput over a rival's, from paired runs if possible."""
        ours, theirs = self.unmux, self.of(rival)
        if ours.baseline and ours.baseline == theirs.baseline:
            return ratio(getattr(ours, column), getattr(theirs, column))
        if column == "speed":
            return ratio(ours.bytes_per_s, theirs.bytes_per_s)
        return MISSING


def in_scenarios(cases: list[Case], *scenarios: str) -> list[Case]:
    return [case for case in cases if case.scenario in scenarios]


def with_strategies(cases: list[Case], *strategies: str) -> list[Case]:
    return [case for case in cases if case.ran(*strategies)]


def largest_shortfall(cases: list[Case], rival: str) -> Case | None:
    """Where unmux delivers least beside a rival, if it is a point behind."""

    def shortfall(case: Case) -> float:
        return case.of(rival).delivered - case.unmux.delivered

    behind = [case for case in cases if shortfall(case) >= 0.01]
    return max(behind, key=shortfall) if behind else None


def waits(run: Run) -> str:
    if run.p99_us == NEVER:
        return wait(NEVER)
    return f"{wait(run.p99_us)}, {wait(run.max_us)}"


FILTERS = in_scenarios, with_strategies, largest_shortfall, waits
