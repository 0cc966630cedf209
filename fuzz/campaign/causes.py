"""One bug often fails several checks. Failures that share a clue probably have one cause."""
from pathlib import Path

from .coverage import Profile
from .target import Target

# Fields of the head, as fuzz/harness/input.h lays it out.
TRIGGERS = {"limit": slice(1, 2), "offset": slice(2, 3), "choices": slice(8, 32)}
SETTINGS = slice(3, 8)


def guilty_code(target: Target, file: Path, innocent: set[str]) -> set[str]:
    """The lines and branches that a failing input reaches, and no passing one has."""
    profile = Profile()
    profile.add(target, [file], failing=True)
    return profile.reached(target) - innocent


def needs(minimised: bytes) -> set[str]:
    """Says what the failure needs, such as cut reads, since minimising has cleared all else."""
    triggers = [name for name, field in TRIGGERS.items() if any(minimised[field])]
    if not triggers or minimised.startswith(b"unmux-v"):
        return set()
    return {f"{triggers} with {minimised[SETTINGS].hex()}"}
