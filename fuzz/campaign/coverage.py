"""Measures what inputs reach of the source, with llvm-cov, whichever engine found them."""
import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .commands import Word, batches, run
from .target import Target

KERNEL = sorted(Path("kernel").glob("*.c")) + [Path("kernel/unmux.h")]

# No input can choose which way the test of the processor goes.
EXEMPT_FUNCTION = "unmux_fastest_path"


@dataclass
class Coverage:
    """Of one file, or of several."""

    lines: int = 0
    lines_reached: int = 0
    branches: int = 0
    branches_reached: int = 0
    reached: set[str] = field(default_factory=set)  # a name for each line and branch
    missed: set[int] = field(default_factory=set)  # lines that did not run, or took no branch


def total(parts: Iterable[Coverage]) -> Coverage:
    whole = Coverage()
    for part in parts:
        whole.lines += part.lines
        whole.lines_reached += part.lines_reached
        whole.branches += part.branches
        whole.branches_reached += part.branches_reached
        whole.reached |= part.reached
    return whole


def percent(part: int, whole: int) -> float:
    """Rounded down, so that 100 means all."""
    return 1000 * part // whole / 10 if whole else 100.0


def parse_lcov(record: str) -> tuple[Path, Coverage]:
    rows = [line.split(":", 1) for line in record.split("\n") if line]
    summary = dict(rows)
    path = Path(summary["SF"])
    result = Coverage(
        lines=int(summary["LF"]),
        lines_reached=int(summary["LH"]),
        branches=int(summary["BRF"]),
        branches_reached=int(summary["BRH"]),
    )
    functions = sorted((int(line), name) for key, value in rows if key == "FN"
                       for line, name in [value.split(",", 1)])
    for key, value in rows:
        if key not in ("DA", "BRDA"):
            continue
        place, _, runs = value.rpartition(",")
        line = int(place.split(",")[0])
        ran = runs not in ("0", "-")
        before = [name for start, name in functions if start <= line]
        if key == "BRDA" and before[-1:] == [EXEMPT_FUNCTION]:
            result.branches -= 1
            result.branches_reached -= ran
        elif ran:
            result.reached.add(f"{path}:{place}")
        else:
            result.missed.add(line)
    return path, result


class Profile:
    """The sum of some runs of the targets' coverage builds."""

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="unmux-profile-")
        self.file = Path(self.folder.name, "all.profdata")
        self.programs: set[Path] = set()

    def merge(self, other: Path) -> None:
        sources = [other, self.file] if self.file.exists() else [other]
        run("llvm-profdata", "merge", "-o", self.file, *sources)

    def include(self, other: "Profile") -> None:
        self.programs |= other.programs
        if other.file.exists():
            self.merge(other.file)

    def add(self, target: Target, inputs: Sequence[Path], failing: bool = False) -> None:
        raw = self.file.with_name("run.profraw")
        environment = {"LLVM_PROFILE_FILE": str(raw.with_stem("run%c"))}  # written as it runs
        self.programs.add(target.coverage_program)
        for batch in batches(inputs):
            raw.unlink(missing_ok=True)
            run(target.coverage_program, "-timeout=5", *batch, environment=environment,
                check=not failing)
            self.merge(raw)

    def reached(self, target: Target) -> set[str]:
        """Every line and branch that has run, in all the code under test."""
        return total(self.by_file(sorted({*KERNEL, *target.sources})).values()).reached

    def llvm_cov(self, command: str, *arguments: Word) -> str:
        first, *others = sorted(self.programs)
        objects = [f"-object={program}" for program in others]
        return run("llvm-cov", command, f"-instr-profile={self.file}", first, *objects, *arguments)

    def html(self, *arguments: Word) -> str:
        return self.llvm_cov("show", "-format=html", "-show-branches=count", *arguments)

    def by_file(self, sources: Sequence[Path]) -> dict[Path, Coverage]:
        if not sources or not self.file.exists():
            return {}
        names = {os.path.realpath(source): source for source in sources}
        records = self.llvm_cov("export", "-format=lcov", *sources).split("end_of_record")[:-1]
        parsed = (parse_lcov(record) for record in records)
        return {names[os.path.realpath(path)]: coverage for path, coverage in parsed}
