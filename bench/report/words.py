"""Puts numbers into words. These are the filters that pages use."""

import functools
import math
import re
from collections.abc import Callable

from .table import measured

NOT_MEASURED = "not measured"

Wording = Callable[[float], str]


def if_measured(wording: Wording) -> Wording:
    @functools.wraps(wording)
    def checked(value: float) -> str:
        return wording(value) if measured(value) else NOT_MEASURED

    return checked


@if_measured
def count(value: float) -> str:
    return f"{value:,.0f}"


@if_measured
def number(value: float) -> str:
    """Two significant digits, or all the whole ones: 0.046, 4.3, 1,246."""
    rounded = float(f"{value:.2g}")
    if rounded == 0 or rounded >= 10:
        return count(value)
    decimals = 1 - math.floor(math.log10(rounded))
    return f"{rounded:.{decimals}f}"


@if_measured
def large(value: float) -> str:
    if value >= 1e9:
        return f"{number(value / 1e9)} billion"
    if value >= 1e6:
        return f"{number(value / 1e6)} million"
    return count(float(f"{value:.3g}"))


@if_measured
def percent(share: float) -> str:
    return f"{100 * share:,.0f}%"


@if_measured
def score(share: float) -> str:
    """Rounds down, so that only a perfect score reads as 100%."""
    tenths = math.floor(round(1000 * share, 6))
    return f"{tenths / 10:g}%"


@if_measured
def wait(microseconds: float) -> str:
    if math.isinf(microseconds):
        return "never answered"
    if microseconds >= 1e6:
        return f"{number(microseconds / 1e6)} s"
    return f"{number(microseconds / 1e3)} ms"


def wait_in_prose(microseconds: float) -> str:
    """Can follow "the wait is"."""
    if math.isinf(microseconds):
        return "too long to measure"
    return wait(microseconds)


def delay(microseconds: float) -> str:
    return "fell behind" if math.isinf(microseconds) else wait(microseconds)


@if_measured
def cost(nanoseconds: float) -> str:
    if nanoseconds >= 1e3:
        return f"{nanoseconds / 1e3:.3g} µs"
    return f"{nanoseconds:.0f} ns"


@if_measured
def duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{count(seconds / 60)} min"
    return f"{number(seconds)} s"


@if_measured
def memory(kib: float) -> str:
    if kib >= 1024:
        return f"{number(kib / 1024)} MiB"
    return f"{count(kib)} KiB"


@if_measured
def speed(bytes_per_s: float) -> str:
    if bytes_per_s >= 1e9:
        return f"{number(bytes_per_s / 1e9)} GB/s"
    return f"{number(bytes_per_s / 1e6)} MB/s"


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}" + ("" if value == 1 else "s")


def sentence(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def code(name: str) -> str:
    """Sets a name as code, unless it is the project's own."""
    is_ours = name.split(",")[0] == "unmux"
    return name if is_ours else f"`{name}`"


def text(words: str) -> str:
    """Keeps free text from being read as markup."""
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(words.split()))


FILTERS = (
    count, number, large, percent, score, wait, wait_in_prose, delay, cost,
    duration, memory, speed, counted, sentence, code, text,
)
