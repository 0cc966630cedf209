"""Makes a failing input smaller."""
import time
from collections.abc import Callable
from functools import partial

from inputs import HEADER_SIZE, Input, Shape, header
from judge import OVER_TIME, Trial

SMALL = 64
PATIENCE = 4  # failed tries with one size of span, before a smaller one is tried

# Gives an input without a span of its cuts, of its frames, or of one payload's bytes.
Reduction = Callable[[Input, int, int], Input]


def without_wire(wire: bytes, cuts: list[int], start: int, end: int) -> Input:
    moved = [cut if cut < start else max(start, cut - (end - start)) for cut in cuts]
    return Input(wire[:start] + wire[end:], moved)


def without_cuts(given: Input, start: int, end: int) -> Input:
    return Input(given.wire, given.cuts[:start] + given.cuts[end:])


def without_frames(given: Input, start: int, end: int) -> Input:
    first = given.frames[start]
    last = given.frames[end - 1]
    return without_wire(given.wire, given.cuts, first.start - HEADER_SIZE, last.start + last.size)


def without_payload(index: int, given: Input, start: int, end: int) -> Input:
    frame = given.frames[index]
    wire = given.wire
    if given.shape is not Shape.TTY:
        shorter = header(frame.stream, frame.length - (end - start))
        wire = wire[:frame.start - HEADER_SIZE] + shorter + wire[frame.start:]
    return without_wire(wire, given.cuts, frame.start + start, frame.start + end)


def shrink(trial: Trial) -> Trial:
    """Goes on for as long as the decoder is allowed for one run. The trial keeps its shape and its
    fault, so that one bug does not turn into another."""
    deadline = time.monotonic() + trial.decoder.seconds
    best = trial.input

    def fails_alike(given: Input) -> bool:
        return given.shape is trial.input.shape and Trial(trial.decoder, given).fault == trial.fault

    def reduce(without: Reduction, count: int) -> None:
        nonlocal best
        size = count
        while size > 0:
            start = 0
            while start < min(count, PATIENCE * size) and time.monotonic() < deadline:
                end = min(start + size, count)
                smaller = without(best, start, end)
                if fails_alike(smaller):
                    best = smaller
                    count -= end - start
                else:
                    start = end
            size = 0 if size == 1 else (size + 1) // 2

    if trial.fault == OVER_TIME and len(best.wire) <= SMALL:
        return trial  # each step would cost the whole limit again
    reduce(without_cuts, len(best.cuts))
    if best.shape is not Shape.TTY:
        reduce(without_frames, len(best.frames))
    for index, frame in enumerate(best.frames):
        # A payload keeps its last byte, since an empty frame is a case of its own.
        reduce(partial(without_payload, index), frame.size - 1)
    reduce(without_cuts, len(best.cuts))

    # At the edge of a stack or a limit, an input may fail only now and then.
    again = trial if best is trial.input else Trial(trial.decoder, best)
    return again if again.fault == trial.fault else trial
