"""Runs other programs."""
import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .settings import give_up

Word = str | Path


def run(*command: Word, environment: Mapping[str, str] | None = None, check: bool = True) -> str:
    """Returns the output of a command, which must succeed if `check` is set.

    It gets a session of its own, so that Ctrl-C does not end it before the results are saved.
    """
    done = subprocess.run(
        command,
        env={**os.environ, **(environment or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        start_new_session=True,
    )
    if check and done.returncode != 0:
        give_up(f"{done.stderr[-4000:]}{command[0]} failed with status {done.returncode}")
    return done.stdout


def sanitizer_options(options: str) -> dict[str, str]:
    """An environment that gives every sanitizer these options, and then the user's own."""
    names = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "MSAN_OPTIONS")
    return {name: f"{options}:{os.environ.get(name, '')}" for name in names}


def batches(files: Sequence[Path]) -> Iterator[Sequence[Path]]:
    """Divides files into groups that fit a command line."""
    most = 2000
    for start in range(0, len(files), most):
        yield files[start:start + most]
