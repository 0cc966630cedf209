"""Removes the inputs that add no coverage from the targets' corpora.

Usage: prune TARGET...
"""
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .commands import run
from .coverage import Profile
from .failures import passing
from .target import Target, files_in, name_for, store


def reached_by(target: Target, inputs: Sequence[Path]) -> set[str]:
    profile = Profile()
    profile.add(target, inputs)
    return profile.reached(target)


def fill_gaps(target: Target, inputs: Sequence[Path], gaps: set[str]) -> list[Path]:
    """Finds by bisection a few inputs that reach the gaps, and removes those gaps."""
    filled = gaps & reached_by(target, inputs) if gaps else set()
    if not filled:
        return []
    if len(inputs) == 1:
        gaps -= filled
        return list(inputs)
    half = len(inputs) // 2
    return fill_gaps(target, inputs[:half], gaps) + fill_gaps(target, inputs[half:], gaps)


def choose(target: Target, kept: list[Path], inputs: list[Path], counters: bool) -> list[Path]:
    """Returns the inputs that are needed, beside the kept ones, to reach all that they all do.

    libFuzzer chooses first. A ?: with no jump in it is not an edge, so llvm-cov has the last word.
    """
    with tempfile.TemporaryDirectory() as scratch:
        chosen = Path(scratch, "chosen")
        offered = Path(scratch, "offered")
        chosen.mkdir()
        offered.mkdir()
        before = {store(file.read_bytes(), chosen).name for file in kept}
        originals = {store(file.read_bytes(), offered).name: file for file in inputs}
        run(target.program(), "-set_cover_merge=1", f"-use_counters={counters:d}",
            f"-max_len={64 << 20}", f"-artifact_prefix={scratch}/", chosen, offered)
        needed = [originals[file.name] for file in files_in(chosen) if file.name not in before]
    gaps = reached_by(target, inputs) - reached_by(target, kept + needed)
    return needed + fill_gaps(target, sorted(inputs, key=lambda file: file.stat().st_size), gaps)


def main(*names: str) -> None:
    for target in map(Target, names):
        corpus = files_in(target.corpus)
        # An input that fails stays, and so does one that a user has named.
        unnamed = [file for file in corpus if file.name == name_for(file.read_bytes())]
        spare = passing(target, unnamed)
        for file in set(spare) - set(choose(target, [], spare, counters=True)):
            file.unlink()
        print(f"{target.name}: kept {len(files_in(target.corpus))} of {len(corpus)} inputs")


if __name__ == "__main__":
    main(*sys.argv[1:])
