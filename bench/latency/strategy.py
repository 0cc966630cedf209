"""The strategies, as the measuring program describes them. strategy.h explains the fields."""
import subprocess
from argparse import ArgumentTypeError
from dataclasses import dataclass, replace
from pathlib import Path

RUNNER = Path(__file__).resolve().parents[2] / "build/latency-run"


@dataclass(frozen=True)
class Strategy:
    name: str
    about: str
    advice: str
    order: int
    turn_ns: int
    unloaded: int
    backlog_only: int
    suffix: str = ""  # "-20" in timed-20, which has turns of 20 us

    @property
    def label(self) -> str:
        """Its name in print."""
        return {"timed": "unmux", "fair": "unmux-count"}.get(self.name, self.name) + self.suffix


def read_strategy(line: str) -> Strategy:
    name, about, advice, *numbers = line.split("\t")
    order, turn_ns, unloaded, backlog_only = map(int, numbers)
    return Strategy(name, about, advice, order, turn_ns, unloaded, backlog_only)


_budget, *_lines = subprocess.check_output([RUNNER], text=True).splitlines()
TURN_BYTES, TURN_FRAMES = map(int, _budget.split())
STRATEGIES = sorted(map(read_strategy, _lines), key=lambda strategy: strategy.order)


def strategy_named(text: str) -> Strategy:
    stem, _, turn_us = text.rpartition("-")
    has_turn = turn_us.isdecimal() and 1 <= int(turn_us) <= 1_000_000
    for strategy in STRATEGIES:
        names = strategy.name, strategy.label
        if text in names:
            return strategy
        if stem in names and has_turn and strategy.turn_ns:
            return replace(strategy, turn_ns=1000 * int(turn_us), suffix=f"-{turn_us}")
    raise ArgumentTypeError(f"no strategy is named '{text}'; --help lists them")
