"""The cases in which another strategy did better than unmux."""

import math
from dataclasses import dataclass

from .. import words
from ..table import measured
from .cases import NEVER, Case, Run

# A rival wins if it is this many times as good, whether by noise or not.
MARGIN = 1.05


@dataclass(frozen=True)
class Measure:
    name: str
    column: str
    # A throughput has none: it is shown as a share of the rival's.
    wording: words.Wording | None = None


P99 = Measure("p99 wait", "p99_us", words.wait)
THROUGHPUT = Measure("Throughput", "speed")
MEASURES = (
    Measure("Median wait", "p50_us", words.wait),
    P99,
    Measure("Longest wait", "max_us", words.wait),
    Measure("Other requests' p99 wait", "request_p99_us", words.wait),
    Measure("Busy lines' p99 delay", "busy_p99_us", words.delay),
    THROUGHPUT,
    Measure("Throughput for the processor time", "cpu_speed"),
    Measure("Memory", "peak_kib", words.memory),
)


@dataclass
class Contest:
    measure: Measure
    case: Case
    rival: Run

    @property
    def values(self) -> tuple[float, float]:
        column = self.measure.column
        return getattr(self.case.unmux, column), getattr(self.rival, column)

    @property
    def share(self) -> float:
        return self.case.share(self.rival.strategy, self.measure.column)

    @property
    def factor(self) -> float:
        """How many times as good the rival was."""
        cost, rivals_cost = self.values
        if not self.measure.wording:
            cost, rivals_cost = 1, self.share
        if cost == rivals_cost:
            return 1
        return cost / rivals_cost if rivals_cost else cost * math.inf

    @property
    def figures(self) -> str:
        rival = words.code(self.rival.strategy)
        if not self.measure.wording:
            return f"{words.percent(self.share)} of {rival}'s"
        ours, theirs = map(self.measure.wording, self.values)
        if self.values[1] == NEVER:
            return f"{ours}, where {rival} {theirs}"
        return f"{ours} against {theirs} with {rival}"

    @property
    def other_side(self) -> str:
        """The throughput beside a wait, or the wait beside anything else."""
        is_wait = self.measure.wording is words.wait
        other = Contest(THROUGHPUT if is_wait else P99, self.case, self.rival)
        if not measured(other.factor):
            return ""
        return f"{other.measure.name}: {other.figures}"


@dataclass
class Tally:
    measure: Measure
    compared: int
    # Against each case's best rival, the worst first.
    losses: list[Contest]


def tally(measure: Measure, cases: list[Case]) -> Tally:
    hardest = []
    for case in cases:
        contests = [Contest(measure, case, rival) for rival in case.rivals]
        judged = [each for each in contests if measured(each.factor)]
        if judged:
            hardest.append(max(judged, key=lambda each: each.factor))
    losses = [each for each in hardest if each.factor > MARGIN]
    losses.sort(key=lambda each: each.factor, reverse=True)
    return Tally(measure, len(hardest), losses)


def find(cases: list[Case]) -> list[Tally]:
    tallies = [tally(measure, cases) for measure in MEASURES]
    return [each for each in tallies if each.compared]


def worst_loss(cases: list[Case], column: str) -> Contest | None:
    measure = next(each for each in MEASURES if each.column == column)
    return next(iter(tally(measure, cases).losses), None)


def lost(tallies: list[Tally], case: Case, column: str) -> bool:
    return any(
        loss.case is case
        for each in tallies
        if each.measure.column == column
        for loss in each.losses
    )


FILTERS = worst_loss, lost
