"""Tries inputs on a target, through fuzz/engines/trial.c, and names how each fails."""
import re
import signal
import struct
from collections.abc import Iterable
from subprocess import PIPE, STDOUT, Popen

from .commands import environment
from .inputs import added_bytes
from .settings import give_up
from .target import Target

ENDED = b"TRIAL ENDED "
HANG = "hang"
MICROSECONDS_PER_BYTE = 0.5  # about ten times what the slowest target needs
STACK_FRAMES = 5  # enough to get past abort() or a sanitizer's memcpy()


def name_failure(status: int, report: str) -> str:
    if status == signal.SIGPROF:
        return HANG
    if place := re.search(r"^(.*): (CHECK failed|runtime error)", report, re.MULTILINE):
        return place[1]
    if error := re.search(r"(?:ERROR|WARNING): \w+Sanitizer: (\S+)", report):
        # Offsets in the program are the same in every process.
        stack = re.findall(r"\+0x\w+", report[error.end():])
        return error[1] + "".join(stack[:STACK_FRAMES])
    return f"status {status}"


class Trials:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.patience = 3_000_000  # microseconds of processor time, for a small input
        env = environment("symbolize=0:handle_abort=1:handle_sigill=1", FUZZ_TRIALS="1")
        self.server = Popen([target.program()], env=env, stdin=PIPE, stdout=PIPE, stderr=STDOUT,
                            start_new_session=True)  # it ends when its stdin does

    def signature(self, data: bytes) -> str:
        """Empty if the input passes. It names no data, so one fault gives few signatures."""
        assert self.server.stdin and self.server.stdout
        patience = self.patience + int(MICROSECONDS_PER_BYTE * (len(data) + added_bytes(data)))
        self.server.stdin.write(struct.pack("llN", *divmod(patience, 10**6), len(data)) + data)
        self.server.stdin.flush()
        report = ""
        for line in self.server.stdout:
            if line.startswith(ENDED):
                status = int(line.removeprefix(ENDED))
                if status == signal.SIGPROF:
                    self.patience = 300_000  # where there is one hang there are many
                return name_failure(status, report) if status else ""
            report += line.decode(errors="replace")
        give_up(f"{report}{self.target.program()} ended early")

    def passing(self, inputs: Iterable[bytes]) -> set[bytes]:
        return {data for data in inputs if not self.signature(data)}
