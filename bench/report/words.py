"""Puts numbers into words. Each function here is a filter that pages can use."""

import math

from .table import measured


def count(value: float) -> str:
    return f"{value:,.0f}" if measured(value) else "not measured"


def number(value: float) -> str:
    """Two significant digits, or all the whole ones: 0.046, 4.3, 1,246."""
    rounded = float(f"{value:.2g}")
    if 0 < rounded < 10:
        decimals = 1 - math.floor(math.log10(rounded))
        return f"{rounded:.{decimals}f}"
    return count(value)


def in_units(value: float, *units: tuple[float, str]) -> str:
    """Uses the first unit whose size the value reaches, or else the last."""
    if not measured(value):
        return count(value)
    size, unit = next((each for each in units if value >= each[0]), units[-1])
    return f"{number(value / size)} {unit}"


def large(value: float) -> str:
    if value >= 1e6:
        return in_units(value, (1e9, "billion"), (1e6, "million"))
    return count(float(f"{value:.3g}"))


def percent(share: float) -> str:
    return f"{share:,.0%}" if measured(share) else count(share)


def score(share: float) -> str:
    """Rounds down, so that only a perfect score reads as 100%."""
    if not measured(share):
        return count(share)
    tenths = math.floor(round(1000 * share, 6))
    return f"{tenths / 10:g}%"


def wait(microseconds: float, endless: str = "never answered") -> str:
    if math.isinf(microseconds):
        return endless
    return in_units(microseconds, (1e6, "s"), (1e3, "ms"))


def delay(microseconds: float) -> str:
    """Can follow "the delay is", or "the wait is"."""
    return wait(microseconds, "too long to measure")


def cost(nanoseconds: float) -> str:
    """A setting, which needs no trailing zero to show its precision."""
    return in_units(nanoseconds, (1e3, "µs"), (1, "ns")).replace(".0 ", " ")


def duration(seconds: float) -> str:
    return in_units(seconds, (60, "min"), (1, "s"))


def memory(kib: float) -> str:
    return in_units(kib, (1024, "MiB"), (1, "KiB"))


def speed(bytes_per_s: float) -> str:
    return in_units(bytes_per_s, (1e9, "GB/s"), (1e6, "MB/s"))


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}" + ("" if value == 1 else "s")


def sentence(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def code(name: str) -> str:
    """Sets a name as code, unless it is the project's own."""
    is_ours = name.split(",")[0] == "unmux"
    return name if is_ours else f"`{name}`"
