"""Runs targets on one input, and says what the input means and what went wrong.

Usage: replay FILE TARGET...
"""
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .commands import sanitizer_options
from .settings import EXIT_FOUND, give_up
from .target import Target

SHOWN_AT_EACH_END = 25
SHOWN_CUTS = 5
REPORT = re.compile(r"CHECK failed|runtime error|^==")
ENGINE_CHATTER = re.compile(
    r"^(INFO:|Running:|Executed |\*\*\*|NOTE: libFuzzer| +Combine libFuzzer|$)"
    r"|: Running 1 inputs|deadly signal"
    r"|^ +#\d.*(fuzzer::|BuildId|\.o$|fuzz/engines/"
    r"| in (__libc|__GI_|__pthread|raise|abort|fuzz_fail|fuzz_check))"
)


@dataclass
class Replay:
    passed: bool
    notes: list[str]
    report: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.notes + self.report + ["Every check passed."] * self.passed)

    @property
    def headline(self) -> str:
        """The failed check, or the kind of error and the first place in the stack."""
        report = "\n".join(self.report)
        if check := re.search(r".*(CHECK failed|runtime error).*", report):
            return check[0]
        kind = re.search(r"(Sanitizer|libFuzzer): ([\w-]+)", report)
        place = re.search(r"#\d+ \S+ (in .*?:\d+)", report)
        if not kind:
            return "It passes when it runs alone" if self.passed else "A crash"
        return f"{kind[2]} {place[1]}" if place else kind[2]

    @property
    def place(self) -> str:
        """The headline without any values from the input."""
        return self.headline.partition("runtime error")[0]


def abridge(notes: list[str], log: Path) -> list[str]:
    """Keeps both ends, and the last reads between them that cut a header."""
    middle = notes[SHOWN_AT_EACH_END:-SHOWN_AT_EACH_END]
    if not middle:
        return notes
    cuts = [note for note in middle if "cuts the header" in note][-SHOWN_CUTS:]
    gap = f"... {len(middle)} more lines are in {log}" + (", among them:" if cuts else "")
    return [*notes[:SHOWN_AT_EACH_END], gap, *cuts, "...", *notes[-SHOWN_AT_EACH_END:]]


def replay(target: Target, file: Path) -> Replay:
    log = target.work / "replays" / f"{file.name}.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        status = subprocess.call(
            [target.program(), "-timeout=5", "-detect_leaks=0", file],
            env={**os.environ, **sanitizer_options("print_stacktrace=1"), "FUZZ_EXPLAIN": "1"},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    text, _, _ = log.read_text(errors="replace").partition("\nShadow bytes")
    lines = [line for line in text.split("\n") if not ENGINE_CHATTER.search(line)]
    start = next((i for i, line in enumerate(lines) if REPORT.search(line)), len(lines))
    notes = [f"Replaying {file} on {target.name}", *abridge(lines[:start], log)]
    return Replay(status == 0, notes, lines[start:])


def main(file: str, *names: str) -> None:
    if not Path(file).is_file():
        give_up(f"{file} is not a file")
    for name in names:
        result = replay(Target(name), Path(file))
        print(result.text, file=sys.stderr)
        if not result.passed:
            sys.exit(EXIT_FOUND)


if __name__ == "__main__":
    main(*sys.argv[1:])
