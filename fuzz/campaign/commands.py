"""Runs other programs."""
import os
import subprocess
from pathlib import Path

from .settings import give_up

Word = str | Path


def environment(sanitizer_options: str = "", **variables: str) -> dict[str, str]:
    """Ours, with more variables. The user's own options for the sanitizers have the last word."""
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "MSAN_OPTIONS"):
        variables[name] = f"{sanitizer_options}:{os.environ.get(name, '')}"
    return {**os.environ, **variables}


def run(*command: Word, env: dict[str, str] | None = None, check: bool = True) -> str:
    """Returns the output of a command, which must succeed if `check` is set.

    It gets a session of its own, so that Ctrl-C does not end it before the results are saved.
    """
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True,
                          errors="replace", start_new_session=True)
    if check and done.returncode != 0:
        give_up(f"{done.stderr[-4000:]}{command[0]} failed with status {done.returncode}")
    return done.stdout
