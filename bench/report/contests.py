"""Sets unmux against the rival that did best, in each case and on each measure."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from . import words
from .cases import NEVER, Case
from .table import measured

# A rival wins if it is this many times as good, whether by noise or not.
MARGIN = 1.05

# The last two set a timer for each frame, and so decode almost nothing.
NOT_RIVALS = "unmux", "idle", "timer", "docker-stream-cleanser"

# Each column's name and wording. A throughput has no wording: it is a share of the rival's.
MEASURES: dict[str, tuple[str, Callable[[float], str] | None]] = {
    "p50_us": ("Median wait", words.wait),
    "p99_us": ("p99 wait", words.wait),
    "max_us": ("Longest wait", words.wait),
    "request_p99_us": ("Other requests' p99 wait", words.wait),
    "busy_p99_us": ("Busy lines' p99 delay", words.delay),
    "speed": ("Throughput", None),
    "cpu_speed": ("Throughput for the processor time", None),
    "peak_kib": ("Memory", words.memory),
}


@dataclass
class Contest:
    case: Case
    rival: str
    # How many times as good the rival was.
    factor: float
    figures: str

    @property
    def is_lost(self) -> bool:
        return self.factor > MARGIN


def contest(case: Case, column: str, rival: str) -> Contest:
    _, wording = MEASURES[column]
    name = words.code(rival)
    if wording:
        ours, theirs = case.unmux.number(column), case.of(rival).number(column)
        figures = f"{wording(ours)} against {wording(theirs)} with {name}"
        if ours == NEVER:
            figures = f"{wording(ours)}; {wording(theirs)} with {name}"
        elif theirs == NEVER and wording is words.wait:
            figures = f"{wording(ours)}, where {name} never answered"
    else:
        ours, theirs = 1, case.share(rival, column)
        figures = f"{words.percent(theirs)} of {name}'s"

    if ours == theirs == NEVER:
        return Contest(case, rival, 1, f"too long to measure, as with {name}")
    factor = ours / theirs if theirs else ours * math.inf
    return Contest(case, rival, factor, figures)


def hardest(case: Case, column: str) -> Contest | None:
    rivals = [name for name in case.runs if not name.startswith(NOT_RIVALS)]
    every = [contest(case, column, rival) for rival in rivals]
    judged = [each for each in every if measured(each.factor)]
    return max(judged, key=lambda each: each.factor) if judged else None


def contests(cases: list[Case], column: str) -> list[Contest]:
    """The hardest contest of each case that has one. unmux's worst comes first."""
    found = filter(None, (hardest(case, column) for case in cases))
    return sorted(found, key=lambda each: each.factor, reverse=True)
