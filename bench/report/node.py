"""The results of the benchmark that runs inside Node.js."""

from pathlib import Path

from .cases import NEVER, Case
from .table import Row, read
from .words import cost


def label(run: Row) -> str:
    scenario = run.text["scenario"]
    seconds = f"{run.milliseconds / 1000:g} s"
    if scenario.startswith("attach"):
        words = f"backlogs in a process's first {seconds}"
    elif scenario.startswith("slow-consumer"):
        words = f"{seconds} behind a slow output"
    elif scenario == "tiny":
        words = "backlogs of tiny frames"
    elif scenario == "backlog-longer":
        words = "backlogs that have lasted for some seconds"
    else:
        words = "backlogs"
    return f"{words}, {cost(run.write_ns)} a write" if run.write_ns > 0 else words


def read_cases(path: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    for run in read(path):
        for wait in "p50", "p99", "max":
            if run.number(f"{wait}_cut") == 1:
                run.put(f"{wait}_us", NEVER)
        strategy = run.text["decoder"]
        if run.turn_ns > 0:
            strategy += f", {cost(run.turn_ns)} turns"
        scenario = run.text["scenario"]
        case = cases.setdefault(scenario, Case(scenario, label(run), {}))
        case.runs[strategy] = run
    return list(cases.values())
