"""Drives libFuzzer and AFL++. Each starts from the inputs/ of a folder that is its alone."""
import os
import re
import signal
import struct
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from .commands import Word, environment
from .inputs import SCALE_SIZE, SMALL_INPUT
from .target import DICTIONARY, Target

Launch = tuple[list[Word], dict[str, str]]


def launch_libfuzzer(target: Target, folder: Path, worker: int, seconds: int) -> Launch:
    (folder / "found").mkdir(exist_ok=True)
    # Fork mode goes on past crashes, but is slower, so it starts only after the first.
    return [
        "sh", "-c", '"$@" || "$@" -fork=1 -ignore_crashes=1', "sh", target.program(),
        f"-max_total_time={seconds}",
        f"-max_len={target.max_size}",
        "-timeout=5",
        "-entropic_scale_per_exec_time=1",  # or the few slow inputs would take most of the time
        f"-dict={DICTIONARY}",
        f"-artifact_prefix={folder}/failed-",
        folder / "found",
        folder / "inputs",
    ], environment("symbolize=0", TMPDIR=str(folder), FUZZ_SURVIVE=f"{folder}/failed-crash-")


def launch_afl(target: Target, folder: Path, worker: int, seconds: int) -> Launch:
    return [
        "afl-fuzz",
        "-i", folder / "inputs",
        "-o", folder / "out",
        "-S", str(worker),
        "-V", str(seconds),
        "-t", "2000",
        "-G", str(min(target.max_size, SCALE_SIZE + SMALL_INPUT)),
        "-x", DICTIONARY,
        "--", target.program("afl"),
    ], {
        **os.environ,
        # These two make it accept the system as it is, rather than ask for settings to change.
        "AFL_SKIP_CPUFREQ": "1",
        "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1",
        "AFL_TRY_AFFINITY": "1",  # waking the target on another core costs more than the run
        "AFL_DISABLE_TRIM": "1",  # cutting bytes out of a stream mostly breaks its frames
        "AFL_FAST_CAL": "1",
        "AFL_NO_UI": "1",
        "AFL_CUSTOM_MUTATOR_LIBRARY": str(Path("build/fuzz/afl-mutator.so").resolve()),
        "FUZZ_LIMIT": str(target.max_size),
    }


@dataclass
class Engine:
    launch: Callable[[Target, Path, int, int], Launch]
    stop_signal: int
    # Patterns for the files that it writes.
    discoveries: str
    crashes: list[str]
    timeouts: str
    statistics: str

    def edges(self, folder: Path) -> int:
        text = "".join(file.read_text(errors="replace") for file in folder.glob(self.statistics))
        return max(map(int, re.findall(r"(?:\n#\d.* cov|edges_found *): (\d+)", text)), default=0)


ENGINES = {
    "libfuzzer": Engine(
        launch=launch_libfuzzer,
        stop_signal=signal.SIGKILL,  # fork mode can outlive SIGINT
        discoveries="found/*",
        crashes=["failed-crash-*", "failed-leak-*", "failed-oom-*"],
        timeouts="failed-timeout-*",
        statistics="*.log",
    ),
    "afl": Engine(
        launch=launch_afl,
        stop_signal=signal.SIGINT,  # it must end its fork server, which is in another session
        discoveries="out/*/queue/id*",
        crashes=["out/*/crashes/id*"],
        timeouts="out/*/hangs/id*",
        statistics="out/*/fuzzer_stats",
    ),
}


class Worker:
    """One process of an engine. It is not reaped before stop(), or its processor time would go."""

    def __init__(self, launch: Launch, stem: Path) -> None:
        command, env = launch
        self.counter = stem.with_suffix(".counts")
        self.counter.write_bytes(bytes(16))
        with stem.with_suffix(".log").open("wb") as log:
            self.process = psutil.Popen(command, env={**env, "FUZZ_COUNTER": str(self.counter)},
                                        stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                        start_new_session=True)

    def is_running(self) -> bool:
        return bool(self.process.status() != psutil.STATUS_ZOMBIE)

    def counts(self) -> tuple[int, ...]:
        """Its runs and its bytes decoded, as fuzz/harness/counter.c keeps them."""
        return struct.unpack("=QQ", self.counter.read_bytes())

    def processor_seconds(self) -> float:
        total = 0.0
        for process in [self.process, *self.process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                times = process.cpu_times()
                total += times.user + times.system + times.children_user + times.children_system
        return total

    def stop(self, stop_signal: int) -> None:
        os.killpg(self.process.pid, stop_signal)
        try:
            self.process.wait(30)
        except psutil.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
