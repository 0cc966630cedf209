"""Copies results into the form in which they are committed."""

import json
import shutil
from collections import Counter, defaultdict
from pathlib import Path

from .goals import CAMPAIGN_DESCRIPTION, CAMPAIGNS, COMMITTED, GOALS, NEW, Goal
from .table import read, write


def copy_best_speeds(source: Path, target: Path) -> None:
    """The report shows one figure of the many that google-benchmark gives."""
    try:
        calls = json.loads(source.read_text())["benchmarks"]
    except ValueError as error:
        raise SystemExit(f"{source}: {error}")
    wanted = "family_index", "run_name", "aggregate_name", "bytes_per_second"
    best = [call for call in calls if call.get("aggregate_name") == "max"]
    best.sort(key=lambda call: int(call["family_index"]))
    lines = [json.dumps({key: call[key] for key in wanted}) for call in best]
    target.write_text('{"benchmarks": [\n' + ",\n".join(lines) + "\n]}\n")


def count_mutants(source: Path, target: Path) -> None:
    """Up to release 1.2.0, each mutant had a row, and some survivors were labelled equivalent."""
    by_file: dict[str, Counter[str]] = defaultdict(Counter)
    for mutant in read(source):
        verdict = mutant.text["verdict"].replace("equivalent", "survived")
        by_file[mutant.text["file"]].update(["generated", "sampled", verdict])
    columns = "generated", "sampled", "invalid", "killed", "caught", "survived"
    rows = []
    for file, counts in by_file.items():
        rows.append({"file": file} | {name: str(counts[name]) for name in columns})
    write(target, rows)


def copy(source: Path, target: Path) -> None:
    every_mutant = source.with_name("fuzz-generated.csv")
    if source.name == "throughput.json" and source.exists():
        copy_best_speeds(source, target)
    elif source.exists():
        shutil.copyfile(source, target)
    elif source.name == "fuzz-score.csv" and every_mutant.exists():
        count_mutants(every_mutant, target)


def gather(folder: Path, remeasured: list[Goal]) -> None:
    """Fills a folder with those goals' new results, and the committed rest."""
    folder.mkdir(parents=True)
    for goal in GOALS:
        source = NEW if goal in remeasured else COMMITTED
        for name in goal.files:
            copy(source / name, folder / name)
        description = goal.find_description(source)
        if description and (folder / goal.files[0]).exists():
            copy(description, folder / goal.description)
    for name in *CAMPAIGNS.values(), CAMPAIGN_DESCRIPTION:
        copy(COMMITTED / name, folder / name)
