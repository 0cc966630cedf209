"""Plants bugs of mutants.txt in a copy of the tree, and times each engine finding them.

Usage: planted [BUG...]
"""
import filecmp
import os
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from fuzz.campaign.commands import run
from fuzz.campaign.engines import ENGINES
from fuzz.campaign.results import RESULTS, write_table
from fuzz.campaign.search import Search
from fuzz.campaign.settings import give_up
from fuzz.campaign.target import CAMPAIGNS, Target, files_in

TOP = Path.cwd()
COPY = TOP / "build/fuzz/planted"
LIMIT = 60  # processor seconds


@dataclass
class Bug:
    name: str
    target: Target
    file: Path
    old: str
    new: str


def read_bugs() -> list[Bug]:
    text = Path("fuzz/mutants/mutants.txt").read_text()
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    bugs = []
    for heading, old, new in zip(lines[1::4], lines[2::4], lines[3::4]):
        name, target, file = heading.split()
        path = Path(file) if "/" in file else Path("kernel", file)
        bugs.append(Bug(name, Target(target), path, old, new))
    return bugs


def sources_in(top: Path) -> list[Path]:
    folders = [path for path in top.glob("*/") if path.name not in ("build", ".git")]
    files = [*files_in(*folders), *filter(Path.is_file, top.glob("*"))]
    return [file.relative_to(top) for file in files]


def update_copy() -> None:
    """Writes only the files that differ, so that make rebuilds only those."""
    wanted = set(sources_in(TOP))
    for name in set(sources_in(COPY)) - wanted:
        (COPY / name).unlink()
    for name in wanted:
        if not (COPY / name).exists() or not filecmp.cmp(TOP / name, COPY / name, shallow=False):
            (COPY / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(TOP / name, COPY / name)


def hunt(engine: str, target: Target) -> Search:
    """Runs until the engine finds a failure, or has had its time."""
    shutil.rmtree(CAMPAIGNS, ignore_errors=True)
    search = Search(engine, target)
    search.prepare()
    if search.failing and files_in(target.seeds):  # the hunt would then show nothing
        shutil.rmtree(target.seeds)
        return hunt(engine, target)
    if search.failures:
        return search
    with search.running(1, 10 * LIMIT):
        while not search.failures and search.processor_seconds < LIMIT:
            if not search.keep_running():
                give_up(f"{engine} ended early: see {COPY / search.workers[0].log}")
            time.sleep(0.1 + search.seconds / 50)
            search.count()
            search.collect(settled=0)
    return search


def try_bug(bug: Bug) -> dict[str, object]:
    row: dict[str, object] = {"bug": bug.name, "target": bug.target.name}
    row |= dict.fromkeys(("libfuzzer_s", "afl_s", "start", "libfuzzer_cpu_s", "afl_cpu_s"), "stale")
    code = bug.file.read_text()
    if code.count(bug.old) != 1:
        return row
    update_copy()
    os.chdir(COPY)
    bug.file.write_text(code.replace(bug.old, bug.new))
    shutil.rmtree("corpus/findings")
    programs = [bug.target.program(engine) for engine in ENGINES]
    run("make", *programs, "build/fuzz/afl-mutator.so", environment={"MAKEFLAGS": ""})
    for engine in ENGINES:
        search = hunt(engine, bug.target)
        found = bool(search.failures)
        row[f"{engine}_s"] = round(search.seconds, 1) if found else "survived"
        row[f"{engine}_cpu_s"] = round(search.processor_seconds, 1) if found else "survived"
    row["start"] = "seeds" if files_in(bug.target.seeds) else "nothing"
    os.chdir(TOP)
    return row


def main(*names: str) -> None:
    bugs = {bug.name: bug for bug in read_bugs()}
    for name in set(names) - set(bugs):
        give_up(f"No bug in fuzz/mutants/mutants.txt is named {name}")
    line = "{bug:36} {target:10} {start:8} {libfuzzer_cpu_s:>10} {afl_cpu_s:>10}"
    print("Processor seconds to find            target     from      libFuzzer      AFL++")
    rows = []
    for name in names or bugs:
        rows.append(try_bug(bugs[name]))
        print(line.format_map(rows[-1]), flush=True)
    write_table(RESULTS / "fuzz-mutants.csv", rows)
    if any(value in ("survived", "stale") for row in rows for value in row.values()):
        sys.exit(f"A bug survived {LIMIT} s, or its text is not in its file exactly once.")


if __name__ == "__main__":
    main(*sys.argv[1:])
