"""The queue on random loads, on a virtual clock."""

from pathlib import Path


class Promise:
    def __init__(self, results: Path) -> None:
        self.loads: list[object] = []
