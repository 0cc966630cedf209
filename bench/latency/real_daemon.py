"""`make latency-docker`: the strategies against a real daemon, and then against the feeder at the
rate that the daemon gave. It needs bench/daemons/dockerd.sh. The arguments go to every run."""
import contextlib
import os
import struct
import subprocess
import sys
import time
from pathlib import Path

from results import BRIEF, Results
from table import LEGEND

# Every container repeats one line, so the sink can check each byte wherever a log starts.
LINE = "2026-01-01T00:00:00Z INFO GET /api/items/42 status=200 bytes=1234 took=3ms peer=10.0.0.7"
CAPTURE = Path("build/docker-line.bin")
STORED_LINES = 20_000
CONTAINERS = 4 if BRIEF else 12
LOAD = f"--input {CAPTURE} --connections 60 --milliseconds 500 --drains greedy,capped,fifo,timed"

# The first core is the loop's. Where there are few, a daemon on it would cause the waits itself.
CORES = sorted(os.sched_getaffinity(0))
SPARE_CORES = ",".join(map(str, CORES[1:] or CORES))


def output_of(*command: str) -> bytes:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def start(kind: str, script: str) -> list[str]:
    """Starts containers, and returns their names. In the script, $lines is 100 lines."""
    print(f"\nStarting {CONTAINERS} containers with {kind} logs", flush=True)
    names = [f"{kind}{number}" for number in range(CONTAINERS)]
    lines = "\n".join([LINE] * 100)
    for name in names:
        options = ["-d", "--network", "none", "--name", name, "-e", f"lines={lines}"]
        command = ["taskset", "-c", SPARE_CORES, "sh", "-c", script]
        output_of("docker", "run", *options, "busybox-local", *command)
    return names


def wait_until_stored(name: str) -> None:
    deadline = time.monotonic() + 60
    while output_of("docker", "logs", name).count(b"\n") < STORED_LINES:
        if time.monotonic() > deadline:
            sys.exit(f"{name} did not log {STORED_LINES} lines in a minute")
        time.sleep(0.2)


def compare(results: Results, scenario: str, names: list[str]) -> None:
    socket = os.environ["DOCKER_HOST"].removeprefix("unix://")
    daemon = f"--docker {socket} --containers {','.join(names)}"

    # A free sink shows what the daemon offers.
    trial = Results([])
    free = f"{daemon} --sink-ns 0 --drains capped --milliseconds 2000 --repeats 1"
    rate = round(trial.measure(scenario, LOAD, free)["capped"]["frames_per_s"])
    if rate < 200:
        sys.exit(f"The daemon gave only {rate} lines a second: is the machine busy?")
    costs = [f"--sink-ns {round(load * 1e9 / rate)}" for load in (0.25, 2)]

    for cost in costs:
        results.measure(scenario, LOAD, f"{cost} {daemon}")
    output_of("docker", "rm", "-f", *names)
    for cost in costs:
        results.measure(scenario, LOAD, f"{cost} --rate {rate}")


def main() -> None:
    if "DAEMON_PIDFILE" not in os.environ:
        sys.exit("Run this through bench/daemons/dockerd.sh")
    daemon_id = Path(os.environ["DAEMON_PIDFILE"]).read_text().strip()
    output_of("taskset", "-acp", SPARE_CORES, daemon_id)
    with contextlib.suppress(PermissionError):
        os.nice(-19)  # ahead of the daemon, which shares the feeder's core
    CAPTURE.write_bytes(struct.pack(">B3xI", 1, len(LINE) + 1) + f"{LINE}\n".encode())
    results = Results(sys.argv[1:], "build/results/docker.csv")
    print(LEGEND)

    script = f'for _ in $(seq {STORED_LINES // 100}); do echo "$lines"; done; sleep 600'
    stored = start("stored", script)
    for name in stored:
        wait_until_stored(name)
    compare(results, "attach-stored", stored)
    compare(results, "backlog-live", start("live", 'while :; do echo "$lines"; sleep 0.1; done'))
    print(f"Wrote {results.path}")


main()
