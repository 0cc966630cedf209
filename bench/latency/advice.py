"""One answer for the load that was measured. It says nothing of any other load."""
from statistics import mean

from figures import Row
from settings import FEWEST_SAMPLES

# A strategy keeps up if it delivers this share of a set rate or, with none, of the baseline's.
OF_RATE = 0.98
OF_BASELINE = 0.8

# Once other programs take more of a core than this, they decide the p99.
MOST_STOLEN_PERCENT = 2

# A loop that falls behind with less than this was not sent the load.
SATURATED_CPU_PERCENT = 80


def keeps_up(row: Row) -> bool:
    return row["delivered"] >= OF_RATE if row.settings.rate else row["speed"] >= OF_BASELINE


def is_prompt(row: Row) -> bool:
    return row["p99_us"] <= row.settings.target_us and not row.is_cut("p99_us")


def is_late_when_idle(row: Row) -> bool:
    """Whether a quiet message was late even with no load, and not because of its own work."""
    own_us = row.settings.probe_frames * row.settings.sink_ns / 1000
    return bool(row.strategy.unloaded) and row["p99_us"] > 2 * own_us + row.settings.target_us


def noise_warning(rows: list[Row]) -> str:
    """Nothing if the machine was quiet."""
    stolen = mean([row["stolen_percent"] for row in rows] or [0])
    if stolen <= MOST_STOLEN_PERCENT:
        return ""
    return f"This machine is too noisy to judge: other programs took {stolen:.0f}% of a core."


def describe(row: Row) -> str:
    """The quiet connection's wait, and who pays for it."""
    offered = "delivered" in row.figures
    whole = "of the offered lines" if offered else f"as many lines as {row.baseline.label}"
    late = f", {row.ms('busy_p99_us')} late at p99" if "busy_p99_us" in row.figures else ""
    wait = f"With {row.strategy.label} a quiet message's p99 is {row.ms('p99_us')}"
    return f"{wait}, and the busy logs get {row.share:.1%} {whole}{late}."


def contrast(row: Row, other: Row) -> str:
    return describe(row) if row is other else f"{describe(row)}\n{describe(other)}"


def answer(rows: list[Row], candidates: list[Row]) -> str:
    """The candidates are the rows that may be advised, the simplest first."""
    settings = rows[0].settings
    simplest = candidates[0]
    choice = next((row for row in candidates if is_prompt(row) and keeps_up(row)), None)
    quickest = min(candidates, key=lambda row: row["p99_us"])
    fullest = max(candidates, key=lambda row: row.share)

    if settings.load >= 1:
        return (
            f"One loop cannot keep up: these lines need {settings.load:.0%} of its time, before "
            "any reading.\nMake them cheaper, or share them among threads.\n"
        ) + contrast(quickest, fullest)
    if simplest["samples"] < FEWEST_SAMPLES:
        return "A run had too few quiet messages to judge. Raise --milliseconds."
    # Noise can only make a strategy look worse, so it does not matter if the simplest will do.
    if choice is not simplest and noise_warning(rows):
        return f"{noise_warning(rows)}\nStop them, and run this again."
    if choice is not simplest and any(map(is_late_when_idle, rows)):
        return "This machine is too noisy to judge: it misses the target with no load at all."
    if choice:
        return f"{choice.strategy.advice}\n{contrast(choice, simplest)}"

    if keeps_up(fullest) and is_prompt(quickest):
        verdict = "No strategy both meets the target and keeps up."
    elif keeps_up(fullest):
        verdict = "No strategy meets the target."
    elif settings.consumer_rate or fullest["cpu_percent"] >= SATURATED_CPU_PERCENT:
        verdict = "One loop cannot keep up with this load, and yielding adds no capacity."
    else:
        return "The benchmark cannot judge: its sender did not reach this rate."
    compromise = f"For the shortest quiet wait:\n{quickest.strategy.advice}"
    return f"{verdict}\n{compromise}\n{contrast(quickest, fullest)}"


def advise(rows: list[Row]) -> str:
    candidates = [row for row in rows if row.strategy.advice]
    if not candidates:
        return ""
    candidates.sort(key=lambda row: row.strategy.order)
    settings = rows[0].settings
    text = f"\nAnswer, for a quiet p99 within {settings.target_us / 1000:g} ms (--target-us):\n"
    if not settings.rate:
        text += "No --rate was given, so this is the scenario's load, which may exceed yours.\n"
    return text + answer(rows, candidates)
