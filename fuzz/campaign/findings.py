"""Turns a search's failures into findings: minimised, kept, explained and grouped by bug."""
import shlex
import time
from collections import defaultdict
from dataclasses import dataclass

from . import settings
from .inputs import complexity, name_for, rarest_feature, store
from .minimise import Minimiser
from .replay import Replay
from .search import UNREPEATABLE, Failure, Search
from .target import Target


class Finding:
    def __init__(self, target: Target, failure: Failure) -> None:
        self.target = target
        self.failure = failure
        self.file = store([failure.data], target.findings) / name_for(failure.data)
        self.replay = Replay(target, self.file)

    @property
    def cause(self) -> str:
        """A sanitizer names the faulty code. A check sees only an effect, and one bug has many, but
        they all need what the bug needs. Minimising has cleared the rest from the input."""
        if settings.MINIMISE and "CHECK failed" in self.replay.headline:
            return rarest_feature(self.failure.data)
        return self.replay.headline.partition("runtime error")[0]

    @property
    def command(self) -> str:
        words = [f"FUZZ_TARGET={self.target.name}", f"FUZZ_INPUT={self.file}"]
        if settings.DECODER:
            words.append(f"FUZZ_DECODER={settings.DECODER}")
        if settings.SANITIZER != "address":
            words.append(f"FUZZ_SANITIZER={settings.SANITIZER}")
        return f"make fuzz-replay {shlex.join(words)}"


@dataclass
class Bug:
    findings: list[Finding]  # the ways in which it shows, simplest first

    @property
    def text(self) -> str:
        first, *others = self.findings
        known = [file for finding in self.findings for file in finding.failure.known]
        seeds = [file for file in known if file.parent == first.target.seeds]
        earlier = [file for file in known if "findings" in file.parts]
        lines = [f"FINDING in {first.target.name} ({len(first.failure.data)} bytes)"]
        if first.failure.out_of_time:
            lines.append("Minimising stopped early. FUZZ_MINIMISE_SECONDS sets its limit.")
        if seeds:
            lines.append(f"It is among the seeds, so it failed before any fuzzing: {seeds[0]}")
        if earlier:
            lines.append(f"It is an earlier finding that still fails: {earlier[0]}")
        lines += [first.replay.text, f"Replay it with: {first.command}"]
        for other in others:
            lines.append(f"Probably the same bug: {other.file}\n  {other.replay.headline}")
        return "\n".join(lines)


def minimise_all(search: Search) -> None:
    """Each failure gets an equal share of the time that is left."""
    end = time.monotonic() + settings.MINIMISE_SECONDS
    failures = sorted(search.failures.items(), key=lambda item: complexity(item[1].data))
    for done, (signature, failure) in enumerate(failures):
        now = time.monotonic()
        deadline = now + (end - now) / (len(failures) - done)
        minimiser = Minimiser(search.trials, signature, failure.data, deadline)
        failure.out_of_time = not minimiser.finish()
        failure.data = minimiser.best


def triage(search: Search) -> list[Bug]:
    if settings.MINIMISE and UNREPEATABLE not in search.failures:
        minimise_all(search)
    by_cause = defaultdict(list)
    for failure in sorted(search.failures.values(), key=lambda each: complexity(each.data)):
        finding = Finding(search.target, failure)
        by_cause[finding.cause].append(finding)
    return [Bug(findings) for findings in by_cause.values()]
