"""The names that pages and plots can use, and the columns that are worked out for them."""

import json
from pathlib import Path

from . import latency, node
from .contests import MEASURES
from .goals import CAMPAIGN_DESCRIPTION, CAMPAIGNS, GOALS
from .machines import Machine, code_id, read_machine
from .table import Row, measured, ratio, read

DEFAULT_MAX_SIZE = 16 << 20


def read_promise(path: Path) -> list[Row]:
    loads = read(path)
    for load in loads:
        load.put("share", ratio(load.lines, load.one_read_lines))
        load.put("added_us", load.busy_mean_us - load.one_read_busy_mean_us)
    return loads


def read_calls(path: Path) -> list[Row]:
    calls = json.loads(path.read_text())["benchmarks"] if path.exists() else []
    rows = []
    for call in calls:
        method, _, given = call["run_name"].removesuffix("/manual_time").partition("/")
        rows.append(Row({"method": method, "input": given, "speed": call["bytes_per_second"]}))
    return rows


def read_scores(path: Path) -> list[Row]:
    rows = read(path)
    for row in rows:
        row.put("judged", row.killed + row.caught + row.survived)
        row.put("seeds_score", ratio(row.killed, row.judged))
        row.put("score", ratio(row.killed + row.caught, row.judged))
    return [row for row in rows if measured(row.score)]


def is_current(campaign: Row) -> bool:
    """A row without `code` names only the kernel, so it never matches a program's target."""
    if campaign.text["kernel"] != code_id() or campaign.max_size != DEFAULT_MAX_SIZE:
        return False
    return (campaign.text["code"] or campaign.text["kernel"]) == code_id(campaign.text["target"])


def is_found_by_both(bug: Row) -> bool:
    """Each engine's time is in seconds, or a word that says why it is not."""
    return bug.text["libfuzzer_s"][:1].isdigit() and bug.text["afl_s"][:1].isdigit()


def figures(results: Path) -> dict[str, object]:
    simulated = latency.read_cases(
        results / "latency.csv", results / "sweep.csv", results / "targets.csv"
    )
    campaigns = [row for name in CAMPAIGNS.values() for row in read(results / name)]
    coverage = read(results / "fuzz-coverage.csv")
    bugs = read(results / "fuzz-mutants.csv")

    goals_by_machine: dict[Machine, list[str]] = {}
    outdated = []
    for goal in GOALS:
        if (results / goal.files[0]).exists():
            machine = read_machine(results / goal.description)
            goals_by_machine.setdefault(machine, []).append(goal.name)
            if not machine.ran_this_kernel:
                outdated.append(goal.name)

    return {
        "simulated": simulated,
        "runs": [run for case in simulated for run in case.runs.values()],
        "loads": [case for case in simulated if case.scenario == "rate"],
        "daemon": latency.read_cases(results / "docker.csv"),
        "node": node.read_cases(results / "node.csv"),
        "measures": {column: name for column, (name, _) in MEASURES.items()},
        "promise": read_promise(results / "promise.csv"),
        # Each callback's last run is the one on the whole logs.
        "gateway": {run.text["callback"]: run for run in read(results / "recipe.csv")},
        "calls": read_calls(results / "throughput.json"),
        "peers": read(results / "peers.csv"),
        "behaviour": read(results / "behaviour.csv"),
        "verdicts": read(results / "conform.csv"),
        "campaigns": campaigns,
        "current_campaigns": list(filter(is_current, campaigns)),
        "findings": read(Path("corpus/findings/ledger.csv")),
        "kernel_files": [row for row in coverage if "/" not in row.text["file"]],
        "bugs": bugs,
        "found_bugs": list(filter(is_found_by_both, bugs)),
        "scores": read_scores(results / "fuzz-score.csv"),
        "proofs": read(results / "proof.csv"),
        "goals_by_machine": goals_by_machine,
        "campaign_machine": read_machine(results / CAMPAIGN_DESCRIPTION),
        "outdated": outdated,
    }
