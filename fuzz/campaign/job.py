"""A campaign's work on one target: it searches, measures coverage as it goes, and triages."""
import os
import sys
import time
from contextlib import suppress
from typing import NamedTuple

from . import settings, signals
from .commands import run
from .coverage import Profile
from .findings import Bug, triage
from .search import Search
from .target import Target


class Sample(NamedTuple):
    processor_seconds: float
    reached: int  # branches, in the target's own files
    inputs: int


def say(text: str) -> None:
    """A terminal or a pipe that has closed must not cost the results."""
    with suppress(OSError):
        os.write(sys.stdout.fileno(), f"{text}\n".encode())


def code_id(*target: str) -> str:
    return "" if settings.DECODER else run("sh", "fuzz/campaign/kernel-id.sh", *target).strip()


class Job:
    def __init__(self, engine: str, target: Target) -> None:
        self.target = target
        self.code = code_id(target.name)
        self.search = Search(engine, target)
        self.profile = Profile()
        self.measured: set[bytes] = set()
        self.branches = 0
        self.samples: list[Sample] = []
        self.bugs: list[Bug] = []

    def sample(self) -> Sample:
        passing = self.search.passing()
        self.profile.add(self.target, passing - self.measured)
        self.measured |= passing
        totals = self.profile.totals(self.target.sources)
        self.branches = totals["branches"]
        inputs = len(os.listdir(self.target.corpus))
        sample = Sample(self.search.processor_seconds, totals["branches_reached"], inputs)
        self.samples.append(sample)
        return sample

    def has_failed_enough(self) -> bool:
        return len(self.search.failures) >= settings.MAX_FAILURES

    def watch(self, seconds: int) -> None:
        """Waits until the search should end, and shows how it is doing: soon, then less often."""
        search = self.search
        due = 1.0
        while search.is_running() and not signals.stop_searching() and not self.has_failed_enough():
            # However short the time, the engine gets to start.
            if search.seconds >= seconds and search.engine.edges(search.folder) > 0:
                return
            if search.seconds >= due:
                due = search.seconds + min(search.seconds, 10)
                search.count()
                search.collect()
                now = self.sample()
                say(f"{self.target.name:10} {search.seconds:4.0f}/{seconds} s "
                    f"{search.executions:12} executions {now.reached:5}/{self.branches} branches "
                    f"{now.inputs:6} inputs {len(search.failures):3} failures")
            time.sleep(0.2)

    def fuzz(self, workers: int) -> None:
        is_brief = self.target.name in settings.BRIEF_TARGETS
        seconds = max(1, settings.SECONDS // 4) if is_brief else settings.SECONDS
        self.sample()
        if not self.has_failed_enough():
            with self.search.running(workers, seconds):
                self.watch(seconds)
            self.sample()
        if not (self.search.executions or self.search.failures or signals.stop_searching()):
            settings.give_up(f"{self.target.name} does not start each run with fuzz_parse()")
        self.bugs = triage(self.search)
        for bug in self.bugs:
            say(f"\n{bug.text}")
