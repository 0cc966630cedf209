"""Plants bugs of mutants.txt in a copy of the tree, and times each engine finding them.

Usage: planted [BUG...]
"""
import os
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from fuzz.campaign.commands import environment, run
from fuzz.campaign.engines import ENGINES
from fuzz.campaign.inputs import load
from fuzz.campaign.results import RESULTS, write_table
from fuzz.campaign.search import Search
from fuzz.campaign.settings import give_up
from fuzz.campaign.target import CAMPAIGNS, Target
from fuzz.campaign.trials import Trials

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


def hunt(engine: str, target: Target) -> Search:
    """Runs until the engine finds a failure, or has had its time."""
    shutil.rmtree(CAMPAIGNS, ignore_errors=True)
    search = Search(engine, target)
    if not search.failures:
        with search.running(1, 10 * LIMIT):
            while search.is_running() and not search.failures and search.processor_seconds < LIMIT:
                time.sleep(0.1 + search.seconds / 50)
                search.count()
                search.collect()
    return search


def try_bug(bug: Bug) -> dict[str, object]:
    row: dict[str, object] = {"bug": bug.name, "target": bug.target.name}
    row |= dict.fromkeys(("libfuzzer_s", "afl_s", "start", "libfuzzer_cpu_s", "afl_cpu_s"), "stale")
    code = bug.file.read_text()
    if code.count(bug.old) != 1:
        return row
    # Only the files that differ are written, so that make rebuilds only those.
    run("rsync", "--recursive", "--links", "--perms", "--checksum", "--delete", "--mkpath",
        "--exclude=/build", "--exclude=/.git", ".", COPY)
    os.chdir(COPY)
    bug.file.write_text(code.replace(bug.old, bug.new))
    shutil.rmtree("corpus/findings")
    programs = [bug.target.program(engine) for engine in ENGINES]
    run("make", *programs, "build/fuzz/afl-mutator.so", env=environment(MAKEFLAGS=""))
    row["start"] = "seeds"
    if any(map(Trials(bug.target).signature, load(bug.target.seeds).values())):
        shutil.rmtree(bug.target.seeds)  # or the hunt would show nothing
        row["start"] = "nothing"
    for engine in ENGINES:
        search = hunt(engine, bug.target)
        found = bool(search.failures)
        row[f"{engine}_s"] = round(search.seconds, 1) if found else "survived"
        row[f"{engine}_cpu_s"] = round(search.processor_seconds, 1) if found else "survived"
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
