"""The example gateway against a greedy one. Run it through bench/daemons/dockerd.sh.

Each container has two clients, and for every twelfth container one of the two never reads. Every
client that reads must get what `docker logs` gives."""

import argparse
import csv
import filecmp
import json
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen, check_output
from tempfile import TemporaryDirectory

LINE = '192.0.2.7 - - [02/Jan/2026:03:04:05 +0000] "GET /item/& HTTP/1.1" 200 512'
PROBE_SECONDS = 0.01
CURL = "curl -sS --noproxy * --no-progress-meter -Z --parallel-immediate --parallel-max 300".split()

Row = dict[str, str | float]


def create_container(name: str, lines: int, folder: Path) -> None:
    """Also writes what docker gives for its log, as the events that should carry it."""
    script = f"seq {lines} | sed 's|.*|{name} {LINE}|'"
    run = ["docker", "run", "--name", name, "--network=none", "busybox-local", "sh", "-c", script]
    check_output(run, stderr=STDOUT)
    log = check_output(["docker", "logs", name], text=True)
    events = [("stdout", line) for line in log.splitlines(keepends=True)]
    with open(folder / name, "w") as file:
        for event, data in [("start", "0"), *events, ("end", "")]:
            file.write(f"event: {event}\ndata: {json.dumps(data)}\n\n")


def ask_health(address: str) -> tuple[float, int]:
    """Returns the wait in milliseconds, and the number of clients."""
    start = time.monotonic()
    connection = HTTPConnection(address, timeout=600)
    connection.request("GET", "/health")
    clients = json.load(connection.getresponse())["clients"]
    connection.close()
    return round(1000 * (time.monotonic() - start), 2), clients


def probe(address: str, readers: Popen[str]) -> list[float]:
    """Each request has a thread of its own, so a stall neither hides the next nor adds to it."""
    with ThreadPoolExecutor(max_workers=1000) as threads:
        answers = [threads.submit(ask_health, address)]
        while readers.poll() is None:
            time.sleep(PROBE_SECONDS)
            answers.append(threads.submit(ask_health, address))
    return sorted(answer.result()[0] for answer in answers)


def measure(callback: str, names: list[str], lines: int, line_ns: int, folder: Path) -> Row:
    daemon = int(Path(os.environ["DAEMON_PIDFILE"]).read_text())
    socket = os.environ["DOCKER_HOST"].removeprefix("unix://")
    stalled = len(names) // 12
    received = [(name, folder / f"got{i}") for i, name in enumerate(2 * names)][stalled:]

    with ExitStack() as cleanup:

        def spawn(*command: str) -> Popen[str]:
            process = cleanup.enter_context(Popen(command, stdout=PIPE, stderr=PIPE, text=True))
            cleanup.callback(process.kill)
            return process

        gateway = spawn(f"build/recipe/{callback}", "0", socket, *names)
        assert gateway.stdout and gateway.stderr
        address = gateway.stdout.readline().strip().removeprefix("http://")

        # The daemon is stopped until every client has joined, so that all get their whole log.
        cleanup.callback(os.kill, daemon, signal.SIGCONT)
        os.kill(daemon, signal.SIGSTOP)
        for name in names[:stalled]:
            spawn(*CURL, f"{address}/logs/{name}")  # nobody reads its stdout
        downloads = [[f"{address}/logs/{name}", "-o", str(path)] for name, path in received]
        readers = spawn(*CURL, *sum(downloads, []))
        while readers.poll() is None and ask_health(address)[1] < 2 * len(names):
            time.sleep(PROBE_SECONDS)
        start = time.monotonic()
        os.kill(daemon, signal.SIGCONT)
        waits = probe(address, readers)
        seconds = time.monotonic() - start

        status = Path(f"/proc/{gateway.pid}/status").read_text()
        cpu_ns = Path(f"/proc/{gateway.pid}/schedstat").read_text().split()[0]
        gateway.kill()
        messages = gateway.stderr.read()

    for name, path in received:
        if not filecmp.cmp(path, folder / name, shallow=False):
            sys.exit(f"A client of {name} did not get what docker logs gives. {messages}")
        path.unlink()
    return dict(
        callback=callback,
        lines=len(names) * lines,
        seconds=round(seconds, 2),
        peak_kib=int(status.split("VmHWM:")[1].split()[0]),
        requests=len(waits),
        p50_ms=waits[len(waits) // 2],
        p99_ms=waits[len(waits) * 99 // 100],
        max_ms=waits[-1],
        containers=len(names),
        line_ns=line_ns,
        clients=2 * len(names),
        stalled=stalled,
        dropped=messages.count("dropped a client"),
        cpu_seconds=round(int(cpu_ns) / 1e9, 3),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("containers", type=int, nargs="?", default=60)
    parser.add_argument("lines", type=int, nargs="?", default=20000)
    parser.add_argument("line_ns", type=int, nargs="?", default=10000)
    parser.add_argument("--csv", default=os.devnull)
    load = parser.parse_args()
    os.environ["LINE_NS"] = str(load.line_ns)
    names = [f"backlog{i}" for i in range(load.containers)]

    with TemporaryDirectory() as temporary, ThreadPoolExecutor(max_workers=2) as threads:
        folder = Path(temporary)
        list(threads.map(lambda name: create_container(name, load.lines, folder), names))
        rows = [measure(c, names, load.lines, load.line_ns, folder) for c in ("yielding", "greedy")]

    with open(load.csv, "w") as file:
        table = csv.DictWriter(file, rows[0], lineterminator="\n")
        table.writeheader()
        table.writerows(rows)
    for column in rows[0]:
        print(f"{column:12}{rows[0][column]:>12}{rows[1][column]:>12}")
    print("Every client that read got exactly what docker logs gives.")


if __name__ == "__main__":
    main()
