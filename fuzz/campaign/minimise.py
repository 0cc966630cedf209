"""Shrinks an input for as long as it fails with the same signature.

The engines' own minimisers judge by the size of the file, so they cannot lower the numbers of a
scale. They also cut bytes, which mostly breaks a stream, so here whole frames go first.
"""
import struct
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import signals
from .commands import environment, run
from .inputs import (HEAD_SIZE, MARK_SIZE, SMALL_INPUT, complexity, extras_at, head_at, load,
                     store)
from .trials import Trials

HEADER = struct.Struct(">4sI")


def frames_in(stream: bytes) -> list[bytes]:
    """The last may be cut short."""
    frames = []
    at = 0
    while at < len(stream):
        size = HEADER.size + int.from_bytes(stream[at + 4:at + HEADER.size], "big")
        frames.append(stream[at:at + size])
        at += size
    return frames


def shortened(frame: bytes, length: int) -> bytes:
    payload = frame[HEADER.size:]
    return HEADER.pack(frame[:4], length) + payload[:length] if length < len(payload) else frame


@dataclass
class Minimiser:
    trials: Trials
    signature: str
    best: bytes
    deadline: float

    def attempt(self, data: bytes) -> bool:
        if time.monotonic() > self.deadline or signals.stop_minimising():
            raise TimeoutError
        if data != self.best and self.trials.signature(data) == self.signature:
            self.best = data
        return data == self.best

    def replace(self, start: int, end: int, new: bytes) -> bool:
        return self.attempt(self.best[:start] + new + self.best[end:])

    def lower(self, start: int, end: int, high: int, encode: Callable[[int], bytes]) -> None:
        """Finds the least value that will do for a part of the input. Most often that is 0."""
        before = self.best[:start]
        after = self.best[end:]
        low = value = 0
        while low < high:
            if self.attempt(before + encode(value) + after):
                high = value
            else:
                low = value + 1
            value = (low + high) // 2

    def lower_numbers(self, start: int, end: int, size: int) -> None:
        for at in range(start, end, size):
            number = int.from_bytes(self.best[at:at + size], "little")
            self.lower(at, at + size, number, lambda value: value.to_bytes(size, "little"))

    def clear(self, start: int, end: int) -> None:
        end = min(end, len(self.best))
        for size in (24, 8, 2):
            for at in range(end - size, start - 1, -size):
                self.replace(at, at + size, bytes(size))
        self.lower_numbers(start, end, 1)

    def thin(self, body: int, parts: list[bytes]) -> None:
        """Drops runs of the body's parts from the end back, in halves, then quarters and so on."""
        length = len(parts)
        while length > 0:
            for start in range(len(parts) - length, -1, -length):
                fewer = parts[:start] + parts[start + length:]
                if self.attempt(self.best[:body] + b"".join(fewer)):
                    parts = fewer
            length //= 2

    def shrink_frames(self, body: int) -> None:
        frames = frames_in(self.best[body:])
        self.lower(body, len(self.best), max(map(len, frames), default=0),
                   lambda length: b"".join(shortened(frame, length) for frame in frames))
        self.thin(body, frames_in(self.best[body:]))
        end = len(self.best)
        for frame in reversed(frames_in(self.best[body:])):
            start = end - len(frame)
            self.lower(start, end, len(frame) - HEADER.size, lambda size: shortened(frame, size))
            end = start

    def simplify_settings(self) -> None:
        """Plain settings and reads leave the failure less to depend on, and read more easily."""
        self.replace(0, extras_at(self.best), b"")
        self.replace(extras_at(self.best), head_at(self.best), b"")
        head = head_at(self.best)
        self.clear(head, head + HEAD_SIZE)
        self.clear(extras_at(self.best) + MARK_SIZE, head)

    def shrink_stream(self) -> None:
        body = head_at(self.best) + HEAD_SIZE
        self.lower_numbers(MARK_SIZE, extras_at(self.best), 4)
        self.shrink_frames(body)
        self.thin(body, [bytes([byte]) for byte in self.best[body:]])

    def guess(self) -> None:
        """Fuzzes among simpler inputs. No one edit may do where, say, a read cuts a header."""
        start = self.best[extras_at(self.best):]
        longest = min(len(start) - 1, SMALL_INPUT) if start == self.best else SMALL_INPUT
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            run(self.trials.target.program(), f"-max_len={longest}", "-runs=20000", "-keep_seed=1",
                "-max_total_time=1", "-timeout=1", f"-artifact_prefix={folder}/failed-",
                store([start], folder / "corpus"),
                env=environment("symbolize=0", FUZZ_SURVIVE=f"{folder}/failed-"), check=False)
            for data in sorted(load(folder, pattern="failed-*").values(), key=complexity):
                if complexity(data) < complexity(self.best):
                    self.attempt(data)

    def finish(self) -> bool:
        """Returns false if it had to stop early."""
        previous = None
        try:
            while self.attempt(self.best) and self.best != previous:
                previous = self.best
                self.simplify_settings()
                self.guess()
                self.simplify_settings()  # a guess brings its own
                self.shrink_stream()
        except TimeoutError:
            return False
        return True
