"""Builds a mutant as a library, loads it over the kernel, and sees whether anything notices."""
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from fuzz.campaign.commands import Word, environment, run
from fuzz.campaign.target import Target

from .generate import Mutant

BUILD = Path("build/fuzz/generated")
CLANG = [*shlex.split(os.environ["MUTANT_CC"]), "-Wno-everything", "-Werror=excess-initializers"]
PLAIN = [CLANG[0], "-w", "-O2"]

# tcc is over ten times as fast as clang with sanitizers, and most mutants fail a plain check. It
# builds no AVX2 path, so the kernel's own test of the processor stays.
TCC = ["tcc", "-Werror", "-Dunmux_fastest_path=unused"]

# For each file, the fuzz targets and then the tests of tests/kernel that reach it, likeliest first.
JUDGES = {
    "unmux.h": ("decode time lines split", "decoder"),
    "unmux.c": ("decode roundtrip split lines pump drain", "decoder"),
    "unmux_drain.c": ("drain lines pump", "pump"),
    "unmux_lines.c": ("lines pump", "lines"),
    "unmux_pump.c": ("pump", "pump"),
    "unmux_queue.c": ("queue drain", "queue services messages orders crowds"),
    "unmux_split.c": ("split", "split"),
    "unmux_time.c": ("time", "time"),
}
CALLERS_OF_THE_HEADER = [f"kernel/unmux{part}.c" for part in ("", "_lines", "_split", "_time")]


def build_judges(file: Path) -> None:
    targets, tests = JUDGES[file.name]
    programs = [*targets.split(), *(f"test-{name}" for name in tests.split())]
    run("make", *(BUILD / program for program in programs))


def succeeds(*command: Word) -> bool:
    env = environment("symbolize=0:detect_leaks=0")
    return subprocess.run(command, env=env, capture_output=True).returncode == 0


def passes(library: Path, seconds: int, *command: Word) -> bool:
    """A hang is cut short by processor time, which a busy machine does not use up."""
    limits = ["prlimit", f"--cpu={seconds}", "--core=0"]
    return succeeds(*limits, "env", f"LD_PRELOAD={library}", "CMOCKA_TEST_ABORT=1", *command)


def build(compiler: list[str], mutant: Mutant, library: Path) -> bool:
    code = library.with_name("mutant.c")
    code.write_text(mutant.code)
    sources: list[Word] = [code]
    if mutant.file.suffix == ".h":
        sources = ["-include", code, *CALLERS_OF_THE_HEADER]
    return succeeds(*compiler, "-Ikernel", "-fPIC", "-shared", "-o", library, *sources)


def passes_seeds(targets: str, library: Path) -> bool:
    return all(passes(library, 2, BUILD / name, *Target(name).seeds.iterdir())
               for name in targets.split())


def passes_tests(tests: str, library: Path) -> bool:
    return all(passes(library, 30, BUILD / f"test-{name}") for name in tests.split())


def judge(mutant: Mutant) -> str:
    targets, tests = JUDGES[mutant.file.name]
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        library = Path(folder, "mutant.so").resolve()
        if build(TCC, mutant, library) and not passes_seeds(targets, library):
            return "killed"
        if not build(CLANG, mutant, library):
            return "invalid"
        if not passes_seeds(targets, library):
            return "killed"
        if not build(PLAIN, mutant, library):
            return "invalid"
        return "survived" if passes_tests(tests, library) else "caught"
