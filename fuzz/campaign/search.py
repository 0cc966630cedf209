"""One engine's search of one target."""
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .engines import ENGINES, Worker
from .inputs import added_bytes, complexity, load, name_for, store
from .settings import give_up
from .target import Target
from .trials import Trials

# An engine needs one input that reaches the code. AFL++'s driver runs the second by itself, and
# cannot start if it fails.
FIRST_INPUTS = (bytes(64), b"##SI")
UNREPEATABLE = "unrepeatable"


@dataclass
class Failure:
    """The simplest input that is known to give one signature."""

    data: bytes
    known: list[Path] = field(default_factory=list)  # files from before the search that give it
    out_of_time: bool = False  # for minimising


class Search:
    def __init__(self, engine: str, target: Target) -> None:
        """Replays every known input, and gives the engine those that pass and are not too large."""
        self.engine = ENGINES[engine]
        self.target = target
        self.trials = Trials(target)
        self.scratch = tempfile.TemporaryDirectory(prefix="search-", dir=Path.cwd() / "build/fuzz")
        self.folder = Path(self.scratch.name)
        self.workers: list[Worker] = []
        self.signatures: dict[bytes, str] = {}
        self.failures: dict[str, Failure] = {}
        self.added: set[bytes] = set()  # to the corpus
        self.started = time.monotonic()
        self.seconds = 0.0
        self.processor_seconds = 0.0
        self.executions = 0
        self.decoded = 0

        store(FIRST_INPUTS, target.corpus)
        known = load(target.committed_findings, target.findings, target.seeds, target.corpus)
        self.known = set(known.values())
        # A finding stays the example of its failure, so that each campaign does not keep another.
        self.earlier = set(load(target.committed_findings, target.findings).values())
        for file, data in known.items():
            if signature := self.classify(data):
                self.failures[signature].known.append(file)
        fitting = [data for data in self.passing() if added_bytes(data) <= target.max_size]
        store(fitting, self.folder / "inputs")

    def classify(self, data: bytes) -> str:
        if data not in self.signatures:
            self.signatures[data] = self.trials.signature(data)
        if signature := self.signatures[data]:
            failure = self.failures.setdefault(signature, Failure(data))
            failure.data = min(failure.data, data,
                               key=lambda each: (each not in self.earlier, complexity(each)))
        return signature

    def passing(self) -> set[bytes]:
        return {data for data in self.known | self.added if not self.signatures[data]}

    def written(self, *patterns: str) -> set[bytes]:
        return {data for each in patterns for data in load(self.folder, pattern=each).values()}

    def collect(self) -> None:
        """Copies the engine's work to the corpus, so that even a campaign that is killed keeps it.

        What the engine has replaced, or was still writing the last time, is removed again.
        """
        discoveries = self.written(self.engine.discoveries)
        for data in discoveries | self.written(*self.engine.crashes, self.engine.timeouts):
            self.classify(data)
        new = (discoveries | {failure.data for failure in self.failures.values()}) - self.known
        store(new, self.target.corpus)
        for data in self.added - new:
            (self.target.corpus / name_for(data)).unlink(missing_ok=True)
        self.added = new

    def count(self) -> None:
        used = sum(worker.processor_seconds() for worker in self.workers)
        counts = [worker.counts() for worker in self.workers]
        self.processor_seconds = max(self.processor_seconds, used)
        self.executions = sum(runs for runs, _ in counts)
        self.decoded = sum(decoded for _, decoded in counts)

    def is_running(self) -> bool:
        self.seconds = time.monotonic() - self.started
        return any(worker.is_running() for worker in self.workers)

    @contextmanager
    def running(self, workers: int, seconds: int) -> Iterator[None]:
        """The caller decides when to stop. The engine's own limit only ends an orphan."""
        self.started = time.monotonic()
        try:
            for number in range(workers):
                launch = self.engine.launch(self.target, self.folder, number, 2 * seconds + 60)
                self.workers.append(Worker(launch, self.folder / str(number)))
            yield
            self.count()
            ended_early = not self.is_running()
        finally:
            for worker in self.workers:
                worker.stop(self.engine.stop_signal)
        self.collect()
        if self.failures:
            return
        # A crash that does not repeat counts when no other failure can have upset its process. A
        # timeout never does, since the machine may have been busy.
        if crashes := self.written(*self.engine.crashes):
            self.failures[UNREPEATABLE] = Failure(min(crashes, key=complexity))
        elif ended_early:
            log = (self.folder / "0.log").read_text(errors="replace")
            give_up(f"{log[-2000:]}\nThe engine could not go on with {self.target.name}")
