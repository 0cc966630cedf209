"""Where each result was measured, and on which code."""

import functools
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .table import read


@functools.cache
def code_id(*target: str) -> str:
    """Names the present kernel, together with any program that a fuzz target tests."""
    command = ["sh", "fuzz/campaign/kernel-id.sh", *target]
    return subprocess.check_output(command, text=True).strip()


def describe(kind: str, path: Path) -> None:
    command = ["sh", "bench/report/machine.sh", kind]
    path.write_bytes(subprocess.check_output(command))


@dataclass(frozen=True)
class Machine:
    date: str
    brief: bool
    ran_this_kernel: bool
    # The processor, the system and each tool's version.
    setup: str


def read_machine(path: Path) -> Machine:
    facts = {row.text["name"]: row.text["value"] for row in read(path)}
    date = facts.pop("date", "unknown")
    brief = bool(facts.pop("brief", ""))
    ran_this_kernel = facts.pop("kernel", "") == code_id()
    setup = [facts.pop("cpu", "unknown"), facts.pop("system", "unknown")]
    setup += [f"{tool} {version}" for tool, version in facts.items()]
    return Machine(date, brief, ran_this_kernel, "; ".join(setup))
