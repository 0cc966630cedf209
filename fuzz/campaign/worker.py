"""One process of an engine, with its children."""
import os
import signal
import struct
import subprocess
from contextlib import suppress

import psutil

from .engines import Engine


def processor_seconds(top: psutil.Process) -> float:
    total = 0.0
    for process in [top, *top.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


class Worker:
    """No process is reaped before stop(), because its processor time would go with it."""

    def __init__(self, engine: Engine, number: int, seconds: int) -> None:
        self.engine = engine
        self.commands = engine.commands(number, seconds)
        self.log = engine.folder / f"{number}.log"
        self.counter = engine.folder / f"{number}.counts"
        self.counter.write_bytes(bytes(16))
        self.processes: list[subprocess.Popen[bytes]] = []
        self.start_next_command()

    def start_next_command(self) -> None:
        environment = {**os.environ, **self.engine.environment(), "FUZZ_COUNTER": str(self.counter)}
        with self.log.open("ab") as log:
            self.processes.append(subprocess.Popen(
                self.commands.pop(0),
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            ))

    def keep_running(self) -> bool:
        """Returns false once its last command has ended."""
        if not os.waitid(os.P_PID, self.processes[-1].pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return True
        if not self.commands:
            return False
        self.start_next_command()
        return True

    def counts(self) -> tuple[int, int]:
        """Its runs and its bytes decoded, as fuzz/harness/counter.c keeps them."""
        runs, decoded = struct.unpack("=QQ", self.counter.read_bytes())
        return runs, decoded

    def processor_seconds(self) -> float:
        return sum(processor_seconds(psutil.Process(each.pid)) for each in self.processes)

    def stop(self) -> None:
        for process in self.processes:
            os.killpg(process.pid, self.engine.stop_signal)
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
