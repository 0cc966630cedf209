"""Copies results into the form in which they are committed."""

import json
import shutil
from collections import Counter
from pathlib import Path

from .goals import CAMPAIGN_DESCRIPTION, CAMPAIGNS, COMMITTED, GOALS, NEW, Goal
from .table import Cells, group, read_cells, write_cells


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
    """Up to release 1.2.0, each mutant had a row."""
    verdicts = "invalid", "killed", "caught", "survived", "equivalent"
    by_file = group(read_cells(source), lambda mutant: mutant["file"])
    rows = []
    for file, mutants in by_file.items():
        counts = Counter(mutant["verdict"] for mutant in mutants)
        made = str(len(mutants))
        row = {"file": file, "generated": made, "sampled": made}
        rows.append(row | {name: str(counts[name]) for name in verdicts})
    write_cells(target, rows)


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


def identity(row: Cells) -> frozenset[tuple[str, str]]:
    """Stays the same when a later release adds columns to a row's table."""
    return frozenset((name, cell) for name, cell in row.items() if cell)


def add_campaigns(rows: list[Cells]) -> None:
    """Commits each row once. Those of a user's own decoder stay out."""
    for name in CAMPAIGNS.values():
        table = read_cells(COMMITTED / name)
        known = set(map(identity, table))
        for row in rows:
            belongs = name == f"fuzz-{row['engine']}.csv"
            ours = row["target"] != "adapter"
            if belongs and ours and identity(row) not in known:
                known.add(identity(row))
                table.append(row)
        write_cells(COMMITTED / name, table)
        print(f"{COMMITTED / name} has {len(table)} rows")
