"""Where each result was measured, and on which code."""

import functools
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..goals import CAMPAIGN_DESCRIPTION, GOALS
from ..table import group, read_cells
from ..words import NOT_MEASURED


@functools.cache
def this_kernel() -> str:
    command = ["sh", "fuzz/campaign/kernel-id.sh"]
    return subprocess.check_output(command, text=True).strip()


def describe(kind: str, path: Path) -> None:
    command = ["sh", "bench/report/machine.sh", kind]
    path.write_bytes(subprocess.check_output(command))


@dataclass(frozen=True)
class Machine:
    date: str
    cpu: str
    system: str
    tools: str
    brief: bool
    ran_this_kernel: bool


def read_machine(path: Path) -> Machine:
    facts = {cells["name"]: cells["value"] for cells in read_cells(path)}
    date = facts.pop("date", NOT_MEASURED)
    cpu = facts.pop("cpu", NOT_MEASURED)
    system = facts.pop("system", NOT_MEASURED)
    brief = bool(facts.pop("brief", ""))
    ran_this_kernel = facts.pop("kernel", "") == this_kernel()
    tools = "; ".join(f"{name} {version}" for name, version in facts.items())
    return Machine(date, cpu, system, tools, brief, ran_this_kernel)


class Machines:
    def __init__(self, results: Path) -> None:
        self.of_goal = {
            goal.name: read_machine(results / goal.description)
            for goal in GOALS
            if (results / goal.files[0]).exists()
        }
        self.of_campaigns = read_machine(results / CAMPAIGN_DESCRIPTION)

    def goals_by_machine(self) -> dict[Machine, list[str]]:
        return group(self.of_goal, lambda goal: self.of_goal[goal])

    def outdated(self, *goals: str) -> list[str]:
        """Those of the goals that measured a kernel other than this one."""
        return [
            goal
            for goal, machine in self.of_goal.items()
            if goal in goals and not machine.ran_this_kernel
        ]
