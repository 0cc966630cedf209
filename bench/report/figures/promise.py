"""The queue's promise, tried on random loads on a virtual clock."""

from dataclasses import dataclass
from pathlib import Path

from ..table import MISSING, ratio, read


@dataclass
class RandomLoad:
    streams: float = MISSING
    line_bytes: float = MISSING
    line_ns: float = MISSING
    load: float = MISSING
    message_lines: float = MISSING
    p99_us: float = MISSING
    bound_us: float = MISSING
    one_read_p99_us: float = MISSING
    lines: float = MISSING
    one_read_lines: float = MISSING
    busy_mean_us: float = MISSING
    one_read_busy_mean_us: float = MISSING
    kept: float = MISSING

    @property
    def share(self) -> float:
        """The busy lines that unmux delivered, over those of `one-read`."""
        return ratio(self.lines, self.one_read_lines)

    @property
    def added_delay_us(self) -> float:
        return self.busy_mean_us - self.one_read_busy_mean_us


def read_loads(results: Path) -> list[RandomLoad]:
    return read(results / "promise.csv", RandomLoad)
