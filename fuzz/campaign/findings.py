"""Turns a search's failures into findings: one for each bug, minimised, kept and explained."""
import shlex
import time
from dataclasses import dataclass

from . import settings
from .coverage import Profile
from .inputs import HEAD_SIZE, complexity, head_at, name_for, store
from .minimise import Minimiser
from .replay import Replay
from .search import UNREPEATABLE, Failure, Search
from .target import Target

# Fields of the head, as fuzz/harness/input.h lays it out.
TRIGGERS = {"limit": slice(1, 2), "offset": slice(2, 3), "choices": slice(8, HEAD_SIZE)}
SETTINGS = slice(3, 8)


class Finding:
    def __init__(self, target: Target, failure: Failure, minimal: bool) -> None:
        self.target = target
        self.data = failure.data
        self.known = failure.known
        self.minimal = minimal
        self.file = store([self.data], target.findings) / name_for(self.data)
        self.replay = Replay(target, self.file)

    def clues(self, innocent: set[tuple[int, str]]) -> set[object]:
        """One bug often fails several checks. Those that share a clue probably have one cause."""
        clues: set[object] = {self.replay.headline.partition("runtime error")[0]}
        if "CHECK failed" not in self.replay.headline:
            return clues  # a sanitizer names the faulty code, while a check only sees its effect
        clues |= Profile().add(self.target, [self.data], failing=True).reached(self.target)
        # Minimising has cleared all that the failure does not need.
        triggers = [name for name, part in TRIGGERS.items() if any(self.data[part])]
        if self.minimal and triggers and head_at(self.data) == 0:
            clues.add((*triggers, self.data[SETTINGS]))
        return clues - innocent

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
    clues: set[object]

    @property
    def text(self) -> str:
        first, *others = self.findings
        target = first.target
        known = [file for finding in self.findings for file in finding.known]
        seeds = [file for file in known if file.parent == target.seeds]
        earlier = [file for file in known if "findings" in file.parts]
        lines = [f"FINDING in {target.name} ({len(first.data)} bytes)"]
        if settings.MINIMISE and not first.minimal and not first.replay.passed:
            lines.append("Minimising stopped early. FUZZ_MINIMISE_SECONDS sets its limit.")
        if seeds:
            lines.append(f"It is among the seeds, so it failed before any fuzzing: {seeds[0]}")
        if earlier:
            lines.append(f"It is an earlier finding that still fails: {earlier[0]}")
        lines += [first.replay.text, f"Replay it with: {first.command}"]
        for other in others:
            lines.append(f"Probably the same bug: {other.file}\n  {other.replay.headline}")
        return "\n".join(lines)


def minimise_all(search: Search) -> list[Finding]:
    """Each failure gets an equal share of the time that is left."""
    end = time.monotonic() + settings.MINIMISE_SECONDS
    failures = sorted(search.failures.items(), key=lambda item: complexity(item[1].data))
    findings = []
    for done, (signature, failure) in enumerate(failures):
        now = time.monotonic()
        deadline = now + (end - now) / (len(failures) - done)
        minimiser = Minimiser(search.trials, signature, failure.data, deadline)
        minimal = settings.MINIMISE and signature != UNREPEATABLE and minimiser.finish()
        failure.data = minimiser.best
        findings.append(Finding(search.target, failure, minimal))
    return findings


def triage(search: Search, passed: Profile) -> list[Bug]:
    innocent = passed.reached(search.target) if search.failures else set()
    bugs: list[Bug] = []
    for finding in minimise_all(search):
        bug = Bug([finding], finding.clues(innocent))
        for other in [other for other in bugs if other.clues & bug.clues]:
            bugs.remove(other)
            bug.findings += other.findings
            bug.clues |= other.clues
        bug.findings.sort(key=lambda each: complexity(each.data))
        bugs.append(bug)
    return bugs
