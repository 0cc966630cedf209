"""What a user is given when a decoder fails."""
import os
import shlex
import signal
from collections.abc import Container
from pathlib import Path

from inputs import TOP
from judge import CRASH, LOST_OUTPUT, OVER_MEMORY, OVER_TIME, Output, Trial
from verdict import counted

SHOWN = 64  # bytes
CONTEXT = 8
ESCAPES = {"\n": r"\n", '"': r"\"", "\\": r"\\"}


def c_strings(data: bytes, start: int = 0, cuts: Container[int] = ()) -> str:
    """Shows some of the data, with a new string at each cut."""
    text = '..."' if start > 0 else '"'
    for offset, byte in enumerate(data[start:start + SHOWN], start):
        if offset in cuts:
            text += '" "'
        if chr(byte) in ESCAPES:
            text += ESCAPES[chr(byte)]
        elif " " <= chr(byte) <= "~":
            text += chr(byte)
        else:
            digit_follows = data[offset + 1:offset + 2].isdigit()
            text += f"\\{byte:03o}" if digit_follows else f"\\{byte:o}"
    text += '"...' if len(data) > start + SHOWN else '"'
    return f"{text} ({counted(len(data), 'byte')})"


def compare(name: str, output: Output) -> None:
    fault = output.fault()
    if not fault:
        return
    wanted = output.payloads[:output.owed] if fault == LOST_OUTPUT else output.payloads
    shared = len(os.path.commonprefix([bytes(wanted), bytes(output.got)]))
    start = shared - CONTEXT if shared > SHOWN - CONTEXT else 0
    print(f"    {name}  differs at offset {shared}")
    print(f"      wanted  {c_strings(wanted, start)}")
    print(f"      got     {c_strings(output.got, start)}")


def explain(trial: Trial) -> None:
    """Prints the input as its reads, and what was wanted beside what came."""
    status = trial.run.status
    print(f"    input   {c_strings(trial.input.wire, cuts=trial.input.cuts)}")
    if trial.fault == OVER_TIME:
        print(f"    time    stopped after {trial.decoder.seconds} s (--seconds)")
        return
    if trial.fault == OVER_MEMORY:
        limit = trial.decoder.memory >> 20
        print(f"    memory  {trial.run.peak >> 20} MiB or more, against {limit} MiB (--memory)")
        return

    compare("stdout", trial.stdout)
    compare("stderr", trial.stderr)
    both = len(trial.stdout.payloads) + len(trial.stderr.payloads)
    if trial.stderr.payloads and len(trial.stdout.got) == both:
        print("    hint    if it merges stdout and stderr by design, pass --merged")
    if trial.fault == CRASH:
        print(f"    status  {status}: {signal.strsignal(status - 128)}")
    elif (status != 0) != trial.input.deserves_error:
        print(f"    status  {status}, wanted {'0' if status else 'an error'}")


def save_output(folder: Path, name: str, trial: Trial) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.stdout").write_bytes(trial.run.stdout)
    (folder / f"{name}.stderr").write_bytes(trial.run.stderr)
    print(f"    output  {folder / name}.stdout and .stderr")


def save_input(folder: Path, name: str, trial: Trial) -> None:
    """Writes NAME.bin, and NAME.sh, which replays it with its cuts."""
    decoder = trial.decoder
    wire = folder / f"{name}.bin"
    script = folder / f"{name}.sh"
    command = [
        f"{TOP}/build/unmux-conform",
        f"--seconds={decoder.seconds}",
        f"--memory={decoder.memory}",
        f"--save={folder}",
        f"--replay={wire}",
    ]
    if decoder.merged:
        command.append("--merged")
    if trial.input.cuts:
        command.append("--cuts=" + ",".join(map(str, trial.input.cuts)))
    command += ["--", decoder.command]

    wire.write_bytes(trial.input.wire)
    script.write_bytes(os.fsencode(f"cd {shlex.quote(os.getcwd())} && {shlex.join(command)}\n"))
    print(f"    replay  sh {shlex.quote(str(script))}")
