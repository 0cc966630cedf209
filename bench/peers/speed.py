"""Times each decoder as a whole process, from a cached file to /dev/null, once its output has
proved right."""
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from commands import BRIEF, CLEANSER, COMMANDS

WORKLOADS = ("tiny", "logs", "bulk")
ROUNDS = 1 if BRIEF else 3

# The KiB of each workload. A slow decoder gets about a second's work, and the others get FULL.
FULL = 262144
KIB = {
    "go-stdcopy": {"tiny": 32768},
    "docker-py": {"tiny": 2048, "logs": 16384},
    "docker-modem-1.0.9": {"tiny": 16384, "logs": 131072},
    "docker-modem-5.0.7": {"tiny": 2048, "logs": 16384},
    CLEANSER: {"tiny": 16, "logs": 128, "bulk": 32768},
}

# The quick ones run several times in a round.
RUNS = {"cat": 5, "unmux": 5, "unmux-lines": 3}


def generate(folder: Path, workload: str, decoder: str) -> Path:
    """Returns a decoder's input, which has its right outputs beside it."""
    size = KIB.get(decoder, {}).get(workload, FULL) * (16 if BRIEF else 1024)
    path = folder / str(size)
    if not path.exists():
        expect = ["--expect-stdout", f"{path}.out", "--expect-stderr", f"{path}.err"]
        with path.open("wb") as file:
            command = ["build/unmux-gen", workload, "--size", str(size), *expect]
            subprocess.run(command, stdout=file, check=True)
    return path


def is_right(decoder: str, path: Path) -> bool:
    if decoder == "cat":
        return True
    # Into files: Node.js may make a pipe non-blocking, and npm.js cannot wait for one.
    out, err = path.with_name("got.out"), path.with_name("got.err")
    with out.open("wb") as stdout, err.open("wb") as stderr:
        done = subprocess.run([*COMMANDS[decoder].split(), path], stdout=stdout, stderr=stderr)
    if decoder == CLEANSER:
        expected = subprocess.check_output(["build/unmux", "--stderr", "-", path]), b""
    else:
        expected = Path(f"{path}.out").read_bytes(), Path(f"{path}.err").read_bytes()
    return done.returncode == 0 and (out.read_bytes(), err.read_bytes()) == expected


def median_seconds(decoder: str, path: Path) -> float:
    export = path.with_name("time.json")
    options = ["--shell", "none", "--runs", str(RUNS.get(decoder, 1)), "--export-json", str(export)]
    command = ["hyperfine", *options, f"{COMMANDS[decoder]} {path}"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return float(json.loads(export.read_text())["results"][0]["median"])


def measure(folder: Path, workload: str) -> list[str]:
    """Prints the decoders' speeds, and returns their rows of peers.csv."""
    print(f"\n{workload}", flush=True)
    inputs = {decoder: generate(folder, workload, decoder) for decoder in COMMANDS}
    times: dict[str, list[float]] = {d: [] for d in COMMANDS if is_right(d, inputs[d])}
    if "unmux" not in times or "unmux-lines" not in times:
        sys.exit("unmux's output is wrong")
    for output in [*folder.glob("*.out"), *folder.glob("*.err")]:
        output.unlink()
    os.sync()  # or the disk's work would fall among the timings

    # In rounds, so that a noisy moment does not fall on one decoder.
    for _ in range(ROUNDS):
        for decoder in times:
            times[decoder].append(median_seconds(decoder, inputs[decoder]))

    rows = []
    for decoder, path in inputs.items():
        size = path.stat().st_size
        if seconds := times.get(decoder):
            print(f"  {decoder:29} {size / median(seconds) / 1e6:9.3f} MB/s on {size:,} bytes")
            cells = f"{median(seconds):.6g},{min(seconds):.6g},{max(seconds):.6g}"
        else:
            print(f"  {decoder:29} fails")
            cells = ",,"
        rows.append(f"{workload},{decoder},{size},{cells}\n")
    return rows


def main() -> None:
    rows = ["workload,decoder,bytes,seconds,low_s,high_s\n"]
    for workload in WORKLOADS:
        with TemporaryDirectory(dir="build") as folder:
            rows += measure(Path(folder), workload)
    Path("build/results/peers.csv").write_text("".join(rows))


main()
