"""Removes the inputs that add no coverage from the targets' corpora, or from their seeds.

Usage: prune corpus|seeds TARGET...
"""
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .commands import run
from .coverage import Profile
from .inputs import AUTO_MODE, HEAD_SIZE, has_scale, load, name_for, store
from .target import Target
from .trials import Trials

WORKLOADS = ("tiny", "logs", "bulk", "empty", "huge", "long-lines", "tty")
LONGEST_CAPTURE = 600
PREFIXES = (0, 1, 3)  # none; timestamps; timestamps and details


def reached_by(target: Target, inputs: Iterable[bytes]) -> set[tuple[int, str]]:
    return Profile().add(target, inputs).reached(target)


def fill_gaps(target: Target, inputs: list[bytes], gaps: set[tuple[int, str]]) -> set[bytes]:
    """Finds by bisection a few inputs that reach the gaps, and removes those gaps."""
    filled = gaps & reached_by(target, inputs) if gaps else set()
    if not filled:
        return set()
    if len(inputs) == 1:
        gaps -= filled
        return set(inputs)
    half = len(inputs) // 2
    return fill_gaps(target, inputs[:half], gaps) | fill_gaps(target, inputs[half:], gaps)


def extend(target: Target, kept: set[bytes], offered: set[bytes], counters: bool) -> set[bytes]:
    """Returns the kept inputs, and enough of the offered ones to reach all that those do.

    libFuzzer chooses first. A ?: with no jump in it is not an edge, so llvm-cov has the last word.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = store(kept, Path(scratch, "kept"))
        run(target.program(), "-set_cover_merge=1", f"-use_counters={counters:d}",
            f"-max_len={64 << 20}", f"-artifact_prefix={scratch}/", folder,
            store(offered, Path(scratch, "offered")))
        chosen = set(load(folder).values())
    gaps = reached_by(target, offered) - reached_by(target, chosen)
    return chosen | fill_gaps(target, sorted(offered, key=len), gaps)


def prune_corpus(target: Target) -> None:
    """An input that fails stays, and so does one that a user has named."""
    corpus = load(target.corpus)
    unnamed = [data for file, data in corpus.items() if file == target.corpus / name_for(data)]
    spare = Trials(target).passing(unnamed)
    for data in spare - extend(target, set(), spare, counters=True):
        (target.corpus / name_for(data)).unlink(missing_ok=True)
    print(f"{target.name}: kept {len(load(target.corpus))} of {len(corpus)} inputs")


def real_inputs() -> list[bytes]:
    captures = load(Path("corpus/captures"), pattern="*.bin").values()
    requests = [[workload, "--size=1K"] for workload in WORKLOADS]
    requests += [["damaged", "--size=256", f"--seed={seed}"] for seed in range(5)]
    streams = [subprocess.check_output(["build/unmux-gen", *request]) for request in requests]
    streams += [capture for capture in captures if len(capture) <= LONGEST_CAPTURE]
    heads = [bytes([AUTO_MODE, 0, 0, prefixes]).ljust(HEAD_SIZE, b"\0") for prefixes in PREFIXES]
    return [head + stream for stream in streams for head in heads]


def remake_seeds(target: Target) -> None:
    """Seeds named kills-* stay. Real streams come next, and then other seeds and the corpus."""
    trials = Trials(target)
    seeds = load(target.seeds)
    # Seeds are replayed on every mutant, so no new one may stand for a large stream.
    found = [data for data in load(target.corpus).values() if not has_scale(data)]
    kept = {data for file, data in seeds.items() if file.name.startswith("kills-")}
    kept = extend(target, kept, trials.passing(real_inputs()), counters=False)
    kept = extend(target, kept, {*seeds.values(), *trials.passing(found)}, counters=False)
    store(kept - set(seeds.values()), target.seeds)
    for file, data in seeds.items():
        if data not in kept:
            file.unlink()
    print(f"{target.name}: {len(kept)} seeds")


if __name__ == "__main__":
    action = {"corpus": prune_corpus, "seeds": remake_seeds}[sys.argv[1]]
    for name in sys.argv[2:]:
        action(Target(name))
