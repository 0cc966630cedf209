"""How to drive libFuzzer and AFL++. Each works in a scratch folder that has an inputs/."""
import re
import signal
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from .commands import Word, sanitizer_options
from .target import DICTIONARY, SMALL_INPUT, Target

SCALE_SIZE = 32


@dataclass
class LibFuzzer:
    name: ClassVar[str] = "libfuzzer"
    stop_signal: ClassVar[int] = signal.SIGKILL  # fork mode can outlive SIGINT
    target: Target
    folder: Path

    def environment(self) -> dict[str, str]:
        return {
            "TMPDIR": str(self.folder),
            "FUZZ_SURVIVE": f"{self.folder}/failed-crash-",
            **sanitizer_options("symbolize=0"),
        }

    def commands(self, worker: int, seconds: int) -> list[list[Word]]:
        """What a worker runs, and what it runs if a crash ends that.

        Fork mode goes on past crashes, but is slower, so a clean campaign never uses it.
        """
        command: list[Word] = [
            self.target.program(),
            f"-max_total_time={seconds}",
            f"-max_len={self.target.max_size}",
            "-timeout=5",
            "-entropic_scale_per_exec_time=1",  # or the few slow inputs would take most of the time
            f"-dict={DICTIONARY}",
            f"-artifact_prefix={self.folder}/failed-",
            self.target.corpus,
            self.folder / "inputs",
        ]
        return [command, [*command, "-fork=1", "-ignore_crashes=1"]]

    def edges(self) -> int:
        logs = "".join(log.read_text(errors="replace") for log in self.folder.glob("*.log"))
        return max(map(int, re.findall(r"^#\d.* cov: (\d+)", logs, re.MULTILINE)), default=0)

    def discoveries(self) -> list[Path]:
        return []  # it writes them straight to the corpus

    def crashes(self) -> list[Path]:
        kinds = ("crash", "leak", "oom")
        return [path for kind in kinds for path in self.folder.glob(f"failed-{kind}-*")]

    def timeouts(self) -> list[Path]:
        return list(self.folder.glob("failed-timeout-*"))


@dataclass
class Afl:
    name: ClassVar[str] = "afl"
    stop_signal: ClassVar[int] = signal.SIGINT  # it must end its fork server, in another session
    target: Target
    folder: Path

    def environment(self) -> dict[str, str]:
        return {
            # These two make it accept the system as it is, rather than ask for settings to change.
            "AFL_SKIP_CPUFREQ": "1",
            "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1",
            "AFL_TRY_AFFINITY": "1",  # waking the target on another core costs more than the run
            "AFL_DISABLE_TRIM": "1",  # cutting bytes out of a stream mostly breaks its frames
            "AFL_FAST_CAL": "1",
            "AFL_NO_UI": "1",
            "AFL_CUSTOM_MUTATOR_LIBRARY": str(Path("build/fuzz/afl-mutator.so").resolve()),
            "FUZZ_LIMIT": str(self.target.max_size),
        }

    def commands(self, worker: int, seconds: int) -> list[list[Word]]:
        """It goes on past failures by itself."""
        longest = min(self.target.max_size, SCALE_SIZE + SMALL_INPUT)
        return [[
            "afl-fuzz",
            "-i", self.folder / "inputs",
            "-o", self.folder / "out",
            "-S", str(worker),
            "-V", str(seconds),
            "-t", "2000",
            "-G", str(longest),
            "-x", DICTIONARY,
            "--", self.target.program(self.name),
        ]]

    def edges(self) -> int:
        stats = "".join(file.read_text() for file in self.folder.glob("out/*/fuzzer_stats"))
        return max(map(int, re.findall(r"edges_found *: (\d+)", stats)), default=0)

    def discoveries(self) -> list[Path]:
        return [path for path in self.folder.glob("out/*/queue/id*") if ",orig:" not in path.name]

    def crashes(self) -> list[Path]:
        return list(self.folder.glob("out/*/crashes/id*"))

    def timeouts(self) -> list[Path]:
        return list(self.folder.glob("out/*/hangs/id*"))


Engine = LibFuzzer | Afl
ENGINES: dict[str, type[Engine]] = {LibFuzzer.name: LibFuzzer, Afl.name: Afl}
