"""Measures what inputs reach of the source, with llvm-cov, whichever engine found them.

As a command, it reports what the targets' seeds reach, and fails unless that is all of the kernel.
"""
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from .commands import Word, environment, run
from .inputs import load, store
from .results import RESULTS, write_table
from .target import Target

KERNEL = sorted(Path("kernel").glob("*.c")) + [Path("kernel/unmux.h")]

# No input can choose which way the test of the processor goes.
EXEMPT_FUNCTION = "unmux_fastest_path"

LCOV_TOTALS = {"LF": "lines", "LH": "lines_reached", "BRF": "branches", "BRH": "branches_reached"}


def totals_in(lcov: str) -> Counter[str]:
    """Takes one file's record."""
    totals = Counter[str]()
    for key, name in LCOV_TOTALS.items():
        totals[name] = sum(map(int, re.findall(rf"\n{key}:(\d+)", lcov)))
    functions = sorted((int(line), name) for line, name in re.findall(r"\nFN:(\d+),(.*)", lcov))
    for line, runs in re.findall(r"\nBRDA:(\d+),.*,(.*)", lcov):
        above = [name for start, name in functions if start <= int(line)]
        if above[-1:] == [EXEMPT_FUNCTION]:
            totals["branches"] -= 1
            totals["branches_reached"] -= runs not in ("0", "-")
    return totals


class Profile:
    """The sum of some runs of the targets' coverage builds."""

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="unmux-profile-")
        self.programs: set[Path] = set()
        Path(self.folder.name, "empty").touch()  # llvm-profdata needs a file, even with no run

    def add(self, target: Target, inputs: Iterable[bytes]) -> "Profile":
        # With %m a run adds to the file, and does not replace it.
        env = environment(LLVM_PROFILE_FILE=f"{self.folder.name}/{target.name}-%m.profraw")
        self.programs.add(target.coverage_program)
        with tempfile.TemporaryDirectory() as scratch:
            folder = store(inputs, Path(scratch, "inputs"))
            run("find", folder, "-type", "f", "-exec", target.coverage_program, "-timeout=300",
                "{}", "+", env=env)
        return self

    def include(self, other: "Profile") -> None:
        """Takes the runs of other programs."""
        self.programs |= other.programs
        shutil.copytree(other.folder.name, self.folder.name, dirs_exist_ok=True)

    def llvm_cov(self, command: str, *arguments: Word) -> str:
        first, *others = sorted(self.programs)
        with tempfile.NamedTemporaryFile() as merged:
            run("llvm-profdata", "merge", "-o", merged.name, self.folder.name)
            return run("llvm-cov", command, f"-instr-profile={merged.name}", first,
                       *(f"-object={program}" for program in others), *arguments)

    def write_html(self, folder: Path, sources: Iterable[Path]) -> None:
        self.llvm_cov("show", "-format=html", "-show-branches=count", f"-output-dir={folder}",
                      *sources)

    def records(self, sources: list[Path]) -> list[str]:
        lcov = self.llvm_cov("export", "-format=lcov", *sources) if sources else ""
        return lcov.split("end_of_record")

    def totals(self, sources: list[Path]) -> Counter[str]:
        return sum(map(totals_in, self.records(sources)), Counter())

    def reached(self, target: Target) -> set[tuple[int, str]]:
        """Names every line and branch that has run, in all the code under test."""
        records = self.records(sorted({*KERNEL, *target.sources}))
        return {(file, place) for file, lcov in enumerate(records)
                for place in re.findall(r"DA:(.*),[1-9]\d*\n", lcov)}


def main(*names: str) -> None:
    profile = Profile()
    sources = set(KERNEL)
    for target in map(Target, names):
        profile.add(target, load(target.seeds).values())
        sources.update(target.sources)
    profile.write_html(Path("build/fuzz/coverage/html"), sources)

    rows = []
    complete = True
    print("file                              lines  missed  branches  missed")
    for path in sorted(sources):
        totals = profile.totals([path])
        row = {
            "file": str(path).removeprefix("kernel/"),
            "lines": totals["lines"],
            "lines_missed": totals["lines"] - totals["lines_reached"],
            "branches": totals["branches"],
            "branches_missed": totals["branches"] - totals["branches_reached"],
        }
        print("{:32} {:6} {:7} {:9} {:7}".format(*row.values()))
        rows.append(row)
        if path in KERNEL and (row["lines_missed"] or row["branches_missed"]):
            complete = False
    write_table(RESULTS / "fuzz-coverage.csv", rows)
    print("Line by line: build/fuzz/coverage/html/index.html")
    if not complete:
        sys.exit("The seeds miss part of the kernel. Only an AVX2 path that this CPU lacks may be.")


if __name__ == "__main__":
    main(*sys.argv[1:])
