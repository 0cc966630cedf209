"""Runs targets on one input, and says what the input means and what went wrong.

Usage: replay FILE TARGET...
"""
import re
import subprocess
import sys
from pathlib import Path

from .commands import environment
from .settings import EXIT_FOUND, give_up
from .target import Target
from .trials import HANG, Trials

SHOWN_AT_EACH_END = 25
SHOWN_CUTS = 5
REPORT = re.compile(r"CHECK failed|runtime error|^==")
ENGINE_CHATTER = re.compile(
    r"^(INFO:|Running:|Executed |\*\*\*|NOTE: libFuzzer| +Combine libFuzzer|$)"
    r"|: Running 1 inputs|deadly signal"
    r"|^ +#\d.*(fuzzer::|BuildId|\.o$|fuzz/engines/"
    r"| in (__libc|__GI_|__pthread|raise|abort|fuzz_fail|fuzz_check))"
)


def abridge(notes: list[str], log: Path) -> list[str]:
    """Keeps both ends, and the last reads between them that cut a header."""
    middle = notes[SHOWN_AT_EACH_END:-SHOWN_AT_EACH_END]
    if not middle:
        return notes
    cuts = [note for note in middle if "cuts the header" in note][-SHOWN_CUTS:]
    gap = f"... {len(middle)} more lines are in {log}" + (", among them:" if cuts else "")
    return [*notes[:SHOWN_AT_EACH_END], gap, *cuts, "...", *notes[-SHOWN_AT_EACH_END:]]


def headline_of(report: str) -> str:
    """The failed check, or the kind of error and the first place in the stack."""
    if check := re.search(r".*(CHECK failed|runtime error).*", report):
        return check[0]
    kind = re.search(r"(Sanitizer|libFuzzer): ([\w-]+)", report)
    place = re.search(r"#\d+ \S+ (in .*?:\d+)", report)
    return (kind[2] if kind else "crash") + (f" {place[1]}" if place else "")


class Replay:
    def __init__(self, target: Target, file: Path) -> None:
        log = Path("build/fuzz/replays", target.name, f"{file.name}.log")
        log.parent.mkdir(parents=True, exist_ok=True)
        # Explaining a large stream is slow, so only an input that hangs anyway is cut short soon.
        timeout = 5 if Trials(target).signature(file.read_bytes()) == HANG else 1200
        done = subprocess.run([target.program(), f"-timeout={timeout}", "-detect_leaks=0", file],
                              env=environment("print_stacktrace=1", FUZZ_EXPLAIN="1"),
                              capture_output=True, errors="replace", start_new_session=True)
        log.write_text(done.stderr)
        output, _, _ = done.stderr.partition("\nShadow bytes")
        lines = [line for line in output.split("\n") if not ENGINE_CHATTER.search(line)]
        start = next((i for i, line in enumerate(lines) if REPORT.search(line)), len(lines))
        notes = abridge(lines[:start], log)

        self.passed = done.returncode == 0
        report = "Every check passed." if self.passed else "\n".join(lines[start:])
        self.headline = "It passes when it runs alone" if self.passed else headline_of(report)
        self.text = "\n".join([f"Replaying {file} on {target.name}", *notes, report])


def main(file: str, *names: str) -> None:
    if not Path(file).is_file():
        give_up(f"{file} is not a file")
    for name in names:
        replay = Replay(Target(name), Path(file))
        print(replay.text, file=sys.stderr)
        if not replay.passed:
            sys.exit(EXIT_FOUND)


if __name__ == "__main__":
    main(*sys.argv[1:])
