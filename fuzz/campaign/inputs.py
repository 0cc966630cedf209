"""Fuzz inputs: their layout, as fuzz/harness/input.h gives it, and the folders that hold them."""
import hashlib
import struct
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

SMALL_INPUT = 2048
MARK_SIZE = 8
SCALE_SIZE = 32
EXTRAS_SIZE = 24
HEAD_SIZE = 32
CHOICES_SIZE = 24
AUTO_MODE = 2


def extras_at(data: bytes) -> int:
    return SCALE_SIZE if data.startswith(b"unmux-v2") else 0


def head_at(data: bytes) -> int:
    at = extras_at(data)
    return at + EXTRAS_SIZE if data.startswith(b"unmux-v3", at) else at


def has_scale(data: bytes) -> bool:
    return extras_at(data) > 0


def added_bytes(data: bytes) -> int:
    """The most that its scale adds to its stream."""
    if not has_scale(data):
        return 0
    parts: int = sum(struct.unpack_from("<3I", data.ljust(SCALE_SIZE, b"\0"), MARK_SIZE))
    extras = data[SCALE_SIZE:head_at(data)]
    padding = int.from_bytes(extras[16:19], "little")
    return min(parts, 64 << 20) + 8 * min(padding, 1 << 17)


def complexity(data: bytes) -> tuple[bool, int]:
    return has_scale(data), len(data)


def rarest_feature(data: bytes) -> str:
    """Names the most unusual thing that an input asks of any target."""
    mode, limit, offset, *rest = data[head_at(data):].ljust(HEAD_SIZE, b"\0")[:HEAD_SIZE]
    features = {
        "a large stream": has_scale(data),
        "an old state": head_at(data) > extras_at(data),
        "a high offset": offset > 0,
        "a limit": limit > 0,
        "choices, such as cut reads": any(rest[-CHOICES_SIZE:]),
        "auto mode": mode % 3 == AUTO_MODE,
    }
    return next((name for name, present in features.items() if present), "nothing")


def name_for(data: bytes) -> str:
    """The name that libFuzzer gives an input, so that no folder holds one twice."""
    return hashlib.sha1(data).hexdigest()


def load(*folders: Path, pattern: str = "**/*") -> dict[Path, bytes]:
    """Takes a snapshot, since an engine or another campaign may remove a file at any time."""
    inputs = {}
    for folder in folders:
        for file in sorted(folder.glob(pattern)):
            with suppress(FileNotFoundError, IsADirectoryError):
                inputs[file] = file.read_bytes()
    return inputs


def store(inputs: Iterable[bytes], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for data in inputs:
        file = folder / name_for(data)
        if not file.exists():
            draft = folder.with_name(f"draft-{uuid.uuid4()}")  # so that nobody loads a part
            draft.write_bytes(data)
            draft.replace(file)
    return folder
