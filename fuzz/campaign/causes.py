"""One bug often fails several checks. These experiments tell which failures share a cause."""
import tempfile
from pathlib import Path

from .coverage import Profile
from .failures import passing
from .target import Target, store

HEAD_SIZE = 32
PLAIN_HEAD = bytes(HEAD_SIZE)
PLAIN_BODY = b"\1\0\0\0\0\0\0\4out\n\2\0\0\0\0\0\0\4err\n" * 100


def fails(target: Target, data: bytes) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        return not passing(target, [store(data, Path(folder))])


def guilty_settings(target: Target, head: bytes) -> bytes | None:
    """Returns the part of a head that makes even a plain stream fail, if there is one."""
    if head.startswith(b"unmux-v") or fails(target, PLAIN_HEAD + PLAIN_BODY):
        return None
    if not fails(target, head + PLAIN_BODY):
        return None
    for at in reversed(range(len(head))):
        plainer = head[:at] + b"\0" + head[at + 1:]
        if plainer != head and fails(target, plainer + PLAIN_BODY):
            head = plainer
    return head


def clues_to_cause(target: Target, file: Path, innocent: set[str]) -> set[str]:
    """Two minimised inputs that share a clue probably show one bug.

    A clue is a line or branch that is not `innocent`, as no input that passes has reached it, or
    settings that fail whatever the stream.
    """
    profile = Profile()
    profile.add(target, [file], failing=True)
    clues = profile.reached(target) - innocent
    if head := guilty_settings(target, file.read_bytes()[:HEAD_SIZE].ljust(HEAD_SIZE, b"\0")):
        clues.add(head.hex())
    return clues
