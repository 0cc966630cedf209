"""Turns a search's failures into findings: one for each bug, minimised, kept and explained."""
import os
import shlex
import subprocess
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import settings, signals
from .causes import guilty_code, needs
from .coverage import Profile
from .failures import TRIAL_ENVIRONMENT, UNREPEATABLE, Failure, complexity
from .replay import Replay, replay
from .search import Search
from .target import Target, store


@dataclass
class Finding:
    target: Target
    failure: Failure
    file: Path
    replay: Replay
    symptoms: list["Finding"] = field(default_factory=list)  # other ways in which the bug shows

    def clues(self, innocent: set[str]) -> set[str]:
        """A sanitizer names the faulty code itself, while a check only sees its effect."""
        clues = {self.replay.place}
        if "CHECK failed" in self.replay.headline:
            clues |= guilty_code(self.target, self.file, innocent)
            if settings.MINIMISE and not self.failure.out_of_time:
                clues |= needs(self.failure.data)
        return clues

    @property
    def remarks(self) -> list[str]:
        remarks = []
        everything = [each.failure for each in (self, *self.symptoms)]
        if self.failure.out_of_time:
            remarks.append("Minimising stopped early. FUZZ_MINIMISE_SECONDS sets its limit.")
        if seed := next((each.seed for each in everything if each.seed), None):
            remarks.append(f"It is among the seeds, so it failed before any fuzzing: {seed}")
        if earlier := next((each.earlier for each in everything if each.earlier), None):
            remarks.append(f"It is an earlier finding that still fails: {earlier}")
        return remarks

    @property
    def command(self) -> str:
        words = ["make fuzz-replay"]
        if settings.DECODER:
            words.append(f"FUZZ_DECODER={shlex.quote(settings.DECODER)}")
        else:
            words.append(f"FUZZ_TARGET={self.target.name}")
        words.append(f"FUZZ_INPUT={self.file}")
        if settings.SANITIZER != "address":
            words.append(f"FUZZ_SANITIZER={settings.SANITIZER}")
        return " ".join(words)

    @property
    def text(self) -> str:
        return "\n".join([
            f"FINDING in {self.target.name} ({len(self.failure.data)} bytes)",
            *self.remarks,
            self.replay.text,
            f"Replay it with: {self.command}",
            *(f"Probably the same bug: {each.file}\n  {each.replay.headline}"
              for each in self.symptoms),
        ])


def minimise(search: Search, failure: Failure, deadline: float) -> None:
    file = search.folder / "minimising"
    file.write_bytes(failure.data)
    with subprocess.Popen(
        [search.target.program(), "minimise", file],
        env={**os.environ, **TRIAL_ENVIRONMENT},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        while process.poll() is None:
            if time.monotonic() > deadline or signals.stop_minimising():
                failure.out_of_time = True
                process.kill()
            time.sleep(0.05)
    failure.data = file.read_bytes()


def group(findings: list[Finding], innocent: set[str]) -> list[Finding]:
    """Makes the simplest input for each bug its finding, and the others its symptoms."""
    def simplicity(finding: Finding) -> tuple[bool, int]:
        return complexity(finding.failure.data)

    bugs: list[tuple[set[str], list[Finding]]] = []
    for finding in findings:
        clues = finding.clues(innocent)
        members = [finding]
        for other_clues, others in [bug for bug in bugs if bug[0] & clues]:
            bugs.remove((other_clues, others))
            clues |= other_clues
            members += others
        bugs.append((clues, sorted(members, key=simplicity)))
    return [replace(first, symptoms=rest) for _, (first, *rest) in bugs]


def triage(search: Search, passed: Profile) -> list[Finding]:
    target = search.target
    if len(search.failures) > 1:  # a failed check can upset the runs that follow it in one process
        search.failures.pop(UNREPEATABLE, None)
    failures = sorted(search.failures.values(), key=lambda failure: complexity(failure.data))
    end = time.monotonic() + settings.MINIMISE_SECONDS
    findings = []
    for done, failure in enumerate(failures):
        if settings.MINIMISE and failure.signature != UNREPEATABLE:
            now = time.monotonic()
            minimise(search, failure, now + (end - now) / (len(failures) - done))
        file = store(failure.data, target.findings)
        findings.append(Finding(target, failure, file, replay(target, file)))
    return group(findings, passed.reached(target)) if len(findings) > 1 else findings
