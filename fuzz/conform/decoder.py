"""Runs a decoder once, under limits."""
import fcntl
import os
import resource
import select
import signal
import termios
import time
from collections.abc import Iterator
from contextlib import suppress
from ctypes import c_int
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO

from inputs import Input

MESSAGE_ROOM = 1 << 20  # output that is kept beyond the input's size; a flood's end is dropped
PIPE_SIZE = 65536
SHORTEST_PAUSE = 0.00002  # seconds
LONGEST_PAUSE = 0.001
WEIGHING_SECONDS = 0.02


@dataclass
class Decoder:
    command: str  # for sh
    seconds: int
    memory: int  # resident bytes: Go, Node.js and ASan reserve far more than they use
    merged: bool  # it writes the payloads of stderr to stdout too


@dataclass
class Run:
    stdout: bytearray = field(default_factory=bytearray)
    stderr: bytearray = field(default_factory=bytearray)
    status: int = 0  # as a shell gives it: 128 and up for a signal
    peak: int = 0  # resident bytes; a peak that is both brief and small may be missed
    timed_out: bool = False


def unread_bytes(pipe: IO[bytes]) -> int:
    count = c_int()
    fcntl.ioctl(pipe, termios.FIONREAD, count)
    return count.value


def feed(pipe: IO[bytes], given: Input) -> Iterator[float]:
    """Writes only to an empty pipe, so that no read spans a cut. No event says that a pipe has
    become empty, so this yields the time to wait before it looks again."""
    sent = 0
    with pipe, suppress(BrokenPipeError):
        for cut in *given.cuts, len(given.wire):
            while sent < cut:
                sent += pipe.write(given.wire[sent:min(cut, sent + PIPE_SIZE)])
                pause = SHORTEST_PAUSE
                while unread_bytes(pipe) > 0:
                    yield pause
                    pause = min(2 * pause, LONGEST_PAUSE)


def resident_bytes(group: int) -> int:
    """Adds up a process group, so that a wrapper script or a pipeline hides nothing."""
    pages = 0
    for process in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # it has just ended
            if os.getpgid(int(process)) == group:
                pages += int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * resource.getpagesize()


def has_exited(process: int) -> bool:
    """Leaves it unreaped, so that its group's number cannot pass to another process."""
    return os.waitid(os.P_PID, process, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def attend(decoder: Decoder, process: Popen[bytes], given: Input, run: Run) -> None:
    """Feeds and watches the decoder until it ends or breaks a limit."""
    assert process.stdin and process.stdout and process.stderr
    os.set_blocking(process.stdin.fileno(), False)
    feeder = feed(process.stdin, given)
    outputs = {process.stdout: run.stdout, process.stderr: run.stderr}
    started = weighed = time.monotonic()

    while outputs or not has_exited(process.pid):
        pause = next(feeder, LONGEST_PAUSE)
        readable, _, _ = select.select(outputs, [], [], pause)
        for pipe in readable:
            data = pipe.read(PIPE_SIZE)
            if not data:
                del outputs[pipe]
            elif len(outputs[pipe]) < len(given.wire) + MESSAGE_ROOM:
                outputs[pipe] += data

        now = time.monotonic()
        if now > weighed + WEIGHING_SECONDS:
            run.peak = max(run.peak, resident_bytes(process.pid))
            weighed = now
        run.timed_out = now > started + decoder.seconds
        if run.timed_out or run.peak > decoder.memory:
            return


def run_decoder(decoder: Decoder, given: Input) -> Run:
    """The decoder's whole process group is gone on return, even by an exception."""
    run = Run()
    with Popen(decoder.command, shell=True, start_new_session=True, bufsize=0,
               stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        try:
            attend(decoder, process, given, run)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
        _, status, usage = os.wait4(process.pid, 0)

    code = os.waitstatus_to_exitcode(status)
    run.status = code if code >= 0 else 128 - code
    # This catches a peak between two looks. But until exec a child is charged for our memory, so a
    # figure near that is not its own.
    if usage.ru_maxrss > 1.25 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        run.peak = max(run.peak, usage.ru_maxrss * 1024)
    return run
