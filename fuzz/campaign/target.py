"""Where a target's programs, sources and inputs are."""
import hashlib
from dataclasses import dataclass
from pathlib import Path

from . import settings

CAMPAIGNS = Path("build/campaign")
DICTIONARY = Path("fuzz/engines/unmux.dict")
SMALL_INPUT = 2048


def files_in(*folders: Path) -> list[Path]:
    return [path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file()]


def name_for(data: bytes) -> str:
    """The name that libFuzzer gives an input, so that no folder holds one twice."""
    return hashlib.sha1(data).hexdigest()


def store(data: bytes, folder: Path) -> Path:
    path = folder / name_for(data)
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return path


def has_scale(data: bytes) -> bool:
    return data.startswith(b"unmux-v2")


@dataclass(frozen=True)
class Target:
    name: str

    def program(self, engine: str = "libfuzzer") -> Path:
        return Path(f"build/fuzz/{engine}-{settings.SANITIZER}", self.name)

    @property
    def coverage_program(self) -> Path:
        return Path("build/fuzz/coverage", self.name)

    @property
    def sources(self) -> list[Path]:
        """The files that it is for. A decoder that is already built has none."""
        return [Path(file) for name, file in settings.SUBJECTS if name == self.name]

    @property
    def seeds(self) -> Path:
        return Path("corpus/seeds", "decode" if self.name == "adapter" else self.name)

    @property
    def committed_findings(self) -> Path:
        return Path("corpus/findings", self.name)

    @property
    def work(self) -> Path:
        return CAMPAIGNS / self.name

    @property
    def corpus(self) -> Path:
        return self.work / "corpus"

    @property
    def findings(self) -> Path:
        return self.work / "findings"

    @property
    def max_size(self) -> int:
        """The most bytes that an input may stand for. Only a stream gains by being long."""
        code = Path(f"fuzz/targets/{self.name}.c")
        if self.name == "adapter" or "fuzz_parse_stream" in code.read_text():
            return settings.MAX_SIZE
        return min(settings.MAX_SIZE, SMALL_INPUT)
