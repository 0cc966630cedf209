"""One engine's search of one target."""
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import settings
from .engines import ENGINES
from .failures import UNREPEATABLE, Failures, signatures
from .target import Target, files_in, store
from .worker import Worker

# An engine needs one input that reaches the code. AFL++'s driver runs the second by itself, and
# cannot start if it fails.
FIRST_INPUTS = (bytes(64), b"##SI")


def age_of(file: Path) -> float:
    return time.time() - file.stat().st_mtime


class Search:
    def __init__(self, engine: str, target: Target) -> None:
        self.target = target
        self.folder = target.work / f"{engine}-{settings.SANITIZER}"
        self.engine = ENGINES[engine](target, self.folder)
        self.failures = Failures()
        self.failing: set[Path] = set()  # of the inputs that were there before
        self.collected: set[Path] = set()
        self.workers: list[Worker] = []
        self.started = time.monotonic()
        self.seconds = 0.0
        self.processor_seconds = 0.0
        self.executions = 0
        self.decoded = 0

    def prepare(self) -> None:
        """Replays every known input, and gives the engine those that pass."""
        target = self.target
        self.collect(settled=0)  # what a killed campaign left
        shutil.rmtree(self.folder, ignore_errors=True)
        self.collected.clear()
        self.failures.pop(UNREPEATABLE, None)  # it has been fixed since
        for data in FIRST_INPUTS:
            store(data, target.corpus)
        (self.folder / "inputs").mkdir(parents=True)
        known = files_in(target.committed_findings, target.findings, target.seeds, target.corpus)
        for file, signature in signatures(target, known).items():
            if signature:
                self.failing.add(file)
                self.failures.add(target, signature, file)
            else:
                store(file.read_bytes(), self.folder / "inputs")

    @contextmanager
    def running(self, workers: int, seconds: int) -> Iterator[None]:
        """The caller decides when to stop. The engine's own limit only ends an orphan."""
        self.started = time.monotonic()
        try:
            for number in range(workers):
                self.workers.append(Worker(self.engine, number, 2 * seconds + 60))
            yield
            self.count()
        finally:
            for worker in self.workers:
                worker.stop()
        self.collect(settled=0)

    def keep_running(self) -> bool:
        self.seconds = time.monotonic() - self.started
        alive = [worker.keep_running() for worker in self.workers]
        return any(alive)

    def count(self) -> None:
        used = sum(worker.processor_seconds() for worker in self.workers)
        counts = [worker.counts() for worker in self.workers]
        self.processor_seconds = max(self.processor_seconds, used)
        self.executions = sum(runs for runs, _ in counts)
        self.decoded = sum(decoded for _, decoded in counts)

    def collect(self, settled: float = 0.5) -> None:
        """Takes the engine's files that are `settled` seconds old, and so are whole."""
        def whole(files: list[Path]) -> list[Path]:
            new = sorted(set(files) - self.collected)
            return [file for file in new if not settled or age_of(file) >= settled]

        for file in whole(self.engine.discoveries()):
            store(file.read_bytes(), self.target.corpus)
            self.collected.add(file)

        # A timeout counts only if it repeats, since the machine may have been busy.
        crashes = whole(self.engine.crashes())
        files = crashes + whole(self.engine.timeouts())
        for file, signature in signatures(self.target, files).items():
            if signature or file in crashes:
                self.failures.add(self.target, signature or UNREPEATABLE, file)
            if self.failures.has_example(file.read_bytes()):
                self.collected.add(file)  # it stays, in case this campaign is killed
            else:
                file.unlink()
