"""Records what each decoder does with five awkward inputs, and its verdicts from unmux-conform."""
import csv
import subprocess
import sys
from pathlib import Path

from commands import BRIEF, CLEANSER, COMMANDS

FOLDER = Path("build/peers/behaviour")
DECODERS = [name for name in COMMANDS if name not in ("cat", "unmux-lines")]
SECONDS = 2 if BRIEF else 20

HI = b"\1\0\0\0\0\0\0\3hi\n"
AWKWARD_INPUTS = {
    "cut stream": HI + HI[:-1],
    "lying length": b"\1\0\0\0\xff\xff\xff\xffx",
    "daemon error": HI + b"\3\0\0\0\0\0\0\5boom\n",
    "TTY output": b"hello world\r\n",
    "one-byte lines": b"\1\0\0\0\0\0\0\1\n" * 100_000,
}

Row = dict[str, str]


def conform(decoder: str, *options: str) -> list[Row]:
    """Returns unmux-conform's table. A decoder's failure is a result here."""
    table = FOLDER / "table.csv"
    command = ["build/unmux-conform", "--save", f"{FOLDER}/{decoder}", "--csv", str(table)]
    with (FOLDER / f"{decoder}.log").open("w") as log:
        status = subprocess.run([*command, *options, COMMANDS[decoder]], stdout=log).returncode
    if status not in (0, 1):
        sys.exit(status)
    with table.open() as file:
        return list(csv.DictReader(file))


def outcome(decoder: str, path: Path) -> str:
    # The limit on memory is high, to see how much is taken.
    [row] = conform(decoder, "--replay", str(path), "--seconds", str(SECONDS), "--memory", "8G")
    if row["fault"] == "over the time limit":
        return f"unfinished after {SECONDS} s"
    if b"Maximum call stack" in (FOLDER / decoder / "replay.stderr").read_bytes():
        return "stack overflow"
    words = [{"all": "right", "part": "loses output"}.get(row["stdout"], "wrong output")]
    words.append("no error" if row["status"] in ("", "0") else "error")
    if float(row["peak_mib"]) >= 256:
        words.append(f"takes {row['peak_mib']} MiB")
    return "; ".join(words)


def write(name: str, rows: list[Row]) -> None:
    with open(f"build/results/{name}", "w") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def try_awkward_inputs() -> None:
    rows = []
    path = FOLDER / "input"
    for name, data in AWKWARD_INPUTS.items():
        print(f"\n{name}")
        path.write_bytes(data)
        for decoder in DECODERS:
            rows.append({"input": name, "decoder": decoder, "outcome": outcome(decoder, path)})
            print(f"  {decoder:29} {rows[-1]['outcome']}", flush=True)
    write("behaviour.csv", rows)


def check_conformance() -> None:
    print("\nmake conform")
    rows = []
    for decoder in DECODERS:
        if decoder == CLEANSER:  # with one output, it is outside the contract
            continue
        table = conform(decoder, *(["--kinds=stream-0,truncated"] if BRIEF else []))
        rows += [{"decoder": decoder, **row} for row in table]
        log = FOLDER / f"{decoder}.log"
        print(f"  {decoder:29} {log.read_text().splitlines()[-1]} See {log}", flush=True)
    write("conform.csv", rows)
    if any(row["decoder"] == "unmux" and row["verdict"] == "FAIL" for row in rows):
        sys.exit("unmux fails make conform")


FOLDER.mkdir(parents=True, exist_ok=True)
try_awkward_inputs()
check_conformance()
