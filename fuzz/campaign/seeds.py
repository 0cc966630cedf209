"""Remakes corpus/seeds. Real captures and generated streams come first. Then come the present seeds
and any campaign's inputs, each kept only if it adds coverage. Seeds named kills-* all stay.

Usage: seeds TARGET...
"""
import subprocess
import sys
import tempfile
from pathlib import Path

from .failures import passing
from .prune import choose
from .target import Target, files_in, has_scale, store

WORKLOADS = ("tiny", "logs", "bulk", "empty", "huge", "long-lines", "tty")
LONGEST_CAPTURE = 600
AUTO_MODE = 2
PREFIXES = (0, 1, 3)  # none; timestamps; timestamps and details


def generate(*arguments: str) -> bytes:
    return subprocess.check_output(["build/unmux-gen", *arguments])


def real_inputs() -> list[bytes]:
    captures = (file.read_bytes() for file in sorted(Path("corpus/captures").glob("*.bin")))
    streams = [capture for capture in captures if len(capture) <= LONGEST_CAPTURE]
    streams += [generate(workload, "--size=1K") for workload in WORKLOADS]
    streams += [generate("damaged", "--size=256", f"--seed={seed}") for seed in range(5)]
    heads = [bytes([AUTO_MODE, 0, 0, prefixes]).ljust(32, b"\0") for prefixes in PREFIXES]
    return [head + stream for stream in streams for head in heads]


def remake(target: Target, real: list[Path]) -> None:
    seeds = files_in(target.seeds)
    # Seeds are replayed on every mutant, so no new one may stand for a large stream.
    found = [file for file in files_in(target.corpus) if not has_scale(file.read_bytes())]
    kept = [seed for seed in seeds if seed.name.startswith("kills-")]
    kept += choose(target, kept, passing(target, real), counters=False)
    kept += choose(target, kept, seeds + passing(target, found), counters=False)
    kept = [file if file in seeds else store(file.read_bytes(), target.seeds) for file in kept]
    for seed in set(seeds) - set(kept):
        seed.unlink()
    print(f"{target.name}: {len(set(kept))} seeds")


def main(*names: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        real = [store(data, Path(folder)) for data in real_inputs()]
        for name in names:
            remake(Target(name), real)


if __name__ == "__main__":
    main(*sys.argv[1:])
