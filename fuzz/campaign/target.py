"""Where a target's programs, sources and inputs are."""
from pathlib import Path

from . import settings
from .inputs import SMALL_INPUT

CAMPAIGNS = Path("build/campaign")
DICTIONARY = Path("fuzz/engines/unmux.dict")


class Target:
    def __init__(self, name: str) -> None:
        self.name = name
        self.seeds = Path("corpus/seeds", "decode" if name == "adapter" else name)
        self.committed_findings = Path("corpus/findings", name)
        self.corpus = CAMPAIGNS / name / "corpus"
        self.findings = CAMPAIGNS / name / "findings"
        self.coverage_program = Path("build/fuzz/coverage", name)
        # The files that it is for. A decoder that is already built has none.
        self.sources = [Path(file) for target, file in settings.SUBJECTS if target == name]

    def program(self, engine: str = "libfuzzer") -> Path:
        return Path(f"build/fuzz/{engine}-{settings.SANITIZER}", self.name)

    @property
    def max_size(self) -> int:
        """The most bytes that an input may stand for. Only a stream gains by being long."""
        code = Path(f"fuzz/targets/{self.name}.c")
        if self.name == "adapter" or "fuzz_parse_stream" in code.read_text():
            return settings.MAX_SIZE
        return min(settings.MAX_SIZE, SMALL_INPUT)
