"""The contract: what an input asks of a decoder, whether a run kept to it, and how much a failure
matters."""
import signal
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from decoder import Decoder, run_decoder
from inputs import DAEMON_ERROR, STDERR, STDIN, Input, Shape

OVER_TIME = "over the time limit"
OVER_MEMORY = "over the memory limit"
CRASH = "crashes"
FALSE_ERROR = "rejects good input"
WRONG_OUTPUT = "wrong output"
LOST_OUTPUT = "loses output"
NO_ERROR = "reports no error"

LONGEST_USUAL = 50_000  # json-file can triple a fragment of 16 KiB, and then adds prefixes
LONGEST_CREDIBLE = 1 << 22

Severity = IntEnum("Severity", "none low medium high")
Sent = IntEnum("Sent", "no rarely yes")  # whether a real daemon sends such input


class Origin(NamedTuple):
    sent: Sent
    text: str


@dataclass
class Output:
    got: bytearray
    may_have_message: bool = False
    payloads: bytearray = field(default_factory=bytearray)  # all that the input holds for it
    owed: int = 0  # how much of that lies in whole frames, before any daemon error

    def extent(self) -> str:
        if not self.payloads.startswith(self.got):
            return "wrong"
        return "all" if self.got == self.payloads else "part"

    def fault(self) -> str:
        if self.may_have_message:
            # It may come anywhere among the payloads, since they may be buffered.
            rest = iter(self.got)
            return "" if all(byte in rest for byte in self.payloads[:self.owed]) else LOST_OUTPUT
        if self.extent() == "wrong":
            return WRONG_OUTPUT
        return LOST_OUTPUT if len(self.got) < self.owed else ""


class Trial:
    """One run of a decoder, judged. `fault` is empty if it passed."""

    def __init__(self, decoder: Decoder, given: Input) -> None:
        self.decoder = decoder
        self.input = given
        self.run = run_decoder(decoder, given)
        self.stdout = Output(self.run.stdout)
        self.stderr = Output(self.run.stderr, may_have_message=given.deserves_error)
        self.expect_payloads()
        self.fault = self.judge()

    def expect_payloads(self) -> None:
        owed = True
        for stream, start, size, length in self.input.frames:
            output = self.stderr if stream == STDERR and not self.decoder.merged else self.stdout
            if stream == DAEMON_ERROR or size < length:
                owed = False
            if stream != DAEMON_ERROR:
                output.payloads += self.input.wire[start:start + size]
            if owed:
                output.owed += size

    def judge(self) -> str:
        if self.run.peak > self.decoder.memory:
            return OVER_MEMORY
        if self.run.timed_out:
            return OVER_TIME
        if 128 < self.run.status < 128 + signal.NSIG:
            return CRASH
        if self.run.status != 0 and not self.input.deserves_error:
            return FALSE_ERROR
        if fault := self.stdout.fault() or self.stderr.fault():
            return fault
        return NO_ERROR if self.run.status == 0 and self.input.deserves_error else ""

    def severity(self) -> Severity:
        if not self.fault:
            return Severity.none
        if not self.input.deserves_error:
            return Severity.high
        return Severity.low if self.fault == NO_ERROR else Severity.medium

    def origin(self) -> Origin:
        """Goes by the rarest thing in the input, which after shrinking is what the fault needs."""
        shape = self.input.shape
        frames = [] if shape is Shape.TTY else self.input.frames
        if shape is Shape.DAMAGED:
            return Origin(Sent.no, shape.value)
        if any(frame.length > max(frame.size, LONGEST_CREDIBLE) for frame in frames):
            return Origin(Sent.no, "a false length, which no known daemon sends")
        if any(frame.stream == STDIN for frame in frames):
            return Origin(Sent.no, "a frame of stream 0, which no known daemon sends")
        if any(frame.length == 0 for frame in frames):
            return Origin(Sent.rarely, "an empty frame, which older daemons send")
        if any(frame.length > LONGEST_USUAL for frame in frames):
            return Origin(Sent.rarely, "a long frame, which only some log drivers send")
        return Origin(Sent.yes, shape.value)
