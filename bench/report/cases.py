"""A case is one load, on which several strategies ran side by side."""

import math
from dataclasses import dataclass

from .table import MISSING, Row, ratio

# The wait of a message that the end of the run left unanswered. The file holds
# how long it had waited so far, which says only how long the run was.
NEVER = math.inf


@dataclass
class Case:
    scenario: str
    label: str
    runs: dict[str, Row]

    def of(self, strategy: str) -> Row:
        """A strategy that did not run has every figure missing."""
        return self.runs.get(strategy, Row({}))

    @property
    def unmux(self) -> Row:
        return self.of("unmux")

    def share(self, rival: str, column: str = "speed") -> float:
        """unmux's throughput over a rival's, from paired runs if possible."""
        ours, theirs = self.unmux, self.of(rival)
        baseline = ours.text["baseline"]
        if baseline and baseline == theirs.text["baseline"]:
            return ratio(ours.number(column), theirs.number(column))
        if column == "speed":
            return ratio(ours.bytes_per_s, theirs.bytes_per_s)
        return MISSING


def largest_shortfall(cases: list[Case], rival: str) -> Case | None:
    """Where unmux delivers least beside a rival, if it is a point behind."""

    def shortfall(case: Case) -> float:
        return case.of(rival).delivered - case.unmux.delivered

    behind = [case for case in cases if shortfall(case) >= 0.01]
    return max(behind, key=shortfall) if behind else None
