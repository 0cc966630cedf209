"""The latency benchmark's results. docs/benchmarks.md has their columns."""

from pathlib import Path

from .cases import NEVER, Case
from .table import Row, measured, read
from .words import cost, count, counted, memory, percent

USUAL_SINK_NS = 100

# What sets a scenario apart from plain backlogs.
SCENARIOS = {
    "attach": " that arrive at once",
    "bursts": " that come in bursts",
    "mixed": ", some with costly lines",
    "change": " whose lines turn costly",
    "output": " that share a slow output",
    "snowball": " under a rising load",
    "back": " and a slow output, with back-pressure",
    "no": " and a slow output, without back-pressure",
}


def strategy_name(drain: str) -> str:
    if drain.startswith("timed-"):
        return f"unmux, {drain.removeprefix('timed-')} µs turns"
    return {"timed": "unmux", "fair": "unmux, counted turns"}.get(drain, drain)


def add_later_columns(run: Row) -> None:
    """Works out what earlier releases did not record."""
    if run.rate > 0 and not measured(run.delivered):
        run.put("delivered", min(run.frames_per_s / run.rate, 1))
    if not measured(run.cut_us):
        # The unanswered messages were counted as the slowest.
        for column, share in ("max_us", 0), ("p99_us", 0.01), ("p50_us", 0.5):
            if run.unanswered > share * run.samples:
                run.put("cut_us", run.number(column))


def mark_unanswered(run: Row) -> None:
    for column in "p50_us", "p99_us", "max_us", "request_p99_us", "busy_p99_us":
        cut_us = run.busy_cut_us if column == "busy_p99_us" else run.cut_us
        if 0 < cut_us <= run.number(column):
            run.put(column, NEVER)


def describe_load(run: Row) -> str:
    scenario = run.text["scenario"]
    if run.text["source"] == "dockerd":
        kind = "live" if scenario.endswith("live") else "stored"
        return counted(run.connections, f"{kind} log") + " from dockerd"
    if run.late_bytes > 0:
        return f"a log of {memory(run.late_bytes / 1024)} in memory"

    trait = SCENARIOS.get(scenario.split("-")[0], "")
    if run.rate > 0:
        return f"{counted(run.connections, 'log')} at {percent(run.load)} load{trait}"
    return counted(run.connections, "backlog") + trait


def label(run: Row) -> str:
    words = describe_load(run)
    if run.text["workload"] not in ("", "logs", "input"):
        words += f", `{run.text['workload']}` workload"
    if run.sink_ns != USUAL_SINK_NS and run.text["scenario"] != "change":
        words += f", {cost(run.sink_ns)} a line"
    if run.probe_frames > 1:
        words = f"a message of {count(run.probe_frames)} lines beside {words}"
    return words


def continues(case: Case, strategy: str, run: Row) -> bool:
    """A case's rows are neighbours. `idle` has no load to tell it by."""
    same_load = case.label == label(run) or list(case.runs) == ["idle"]
    return case.scenario == run.text["scenario"] and same_load and strategy not in case.runs


def read_cases(*paths: Path) -> list[Case]:
    cases: list[Case] = []
    for run in (row for path in paths for row in read(path)):
        add_later_columns(run)
        mark_unanswered(run)
        strategy = strategy_name(run.text["drain"])
        if not cases or not continues(cases[-1], strategy, run):
            cases.append(Case(run.text["scenario"], "", {}))
        cases[-1].label = label(run)
        cases[-1].runs[strategy] = run
    return cases
