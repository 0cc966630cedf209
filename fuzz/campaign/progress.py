"""What a search has reached, against time."""
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .coverage import Coverage, Profile, total
from .failures import passing
from .search import Search
from .target import files_in, store


@dataclass
class Sample:
    processor_seconds: float
    branches: int  # reached, in the target's own files
    inputs: int  # in the corpus


class Progress:
    def __init__(self, search: Search) -> None:
        self.search = search
        self.profile = Profile()
        self.measured = set(search.failing)
        self.by_file: dict[Path, Coverage] = {}
        self.samples: list[Sample] = []
        self.measure(files_in(search.folder / "inputs"))
        self.measured.update(files_in(search.target.corpus))
        self.sample()

    @property
    def branches(self) -> int:
        return total(self.by_file.values()).branches

    def measure(self, inputs: list[Path]) -> None:
        target = self.search.target
        if inputs and target.sources:
            self.profile.add(target, inputs)
            self.by_file = self.profile.by_file(target.sources)

    def sample(self) -> None:
        search = self.search
        corpus = files_in(search.target.corpus)
        copies = []
        for file in set(corpus) - self.measured:
            with suppress(FileNotFoundError):  # libFuzzer deletes one when it finds a shorter
                copy = store(file.read_bytes(), search.folder / "measured")
                if copy.name == file.name:  # or else it is still being written
                    copies.append(copy)
                    self.measured.add(file)
        self.measure(passing(search.target, copies))
        reached = total(self.by_file.values()).branches_reached
        self.samples.append(Sample(search.processor_seconds, reached, len(corpus)))
