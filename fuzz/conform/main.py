#!/usr/bin/python3 -BEu
"""unmux-conform: tests any program that decodes Docker's multiplexed stream."""
import csv
import os
import signal
import sys
from argparse import Namespace
from random import Random
from subprocess import SubprocessError
from typing import NoReturn

from decoder import Decoder
from explain import explain, save_input, save_output
from inputs import STDOUT, Input, Shape, framed
from judge import OVER_MEMORY, OVER_TIME, Severity, Trial
from kinds import KINDS, OPTIONAL
from options import parse_options
from shrink import shrink
from verdict import COLUMNS, Verdict


def give_up(cause: object) -> NoReturn:
    print(f"unmux-conform: {cause}", file=sys.stderr)
    sys.exit(2)


def check_that_it_starts(decoder: Decoder) -> None:
    """Tells a decoder that is wrong from one that does not run at all."""
    if Trial(decoder, Input(b"")).fault in ("", OVER_TIME, OVER_MEMORY):
        return  # one that was stopped had started
    run = Trial(decoder, Input(framed(STDOUT, b"payload\n"))).run
    said = (run.stdout + run.stderr).decode(errors="backslashreplace")
    if "payload\n" not in said:
        print(said.rstrip(), file=sys.stderr)
        give_up(f"cannot run the decoder: {decoder.command}\n"
                f"It fails even on no input, and makes nothing of one frame (status {run.status}).")


def announce(verdict: Verdict) -> None:
    print(f"{verdict.kind:14}{verdict.word():7}{verdict.detail()}")
    if verdict.word() == "FAIL":
        explain(verdict.trial)


def test_kind(options: Namespace, decoder: Decoder, kind: str) -> Verdict:
    trials = []
    # Each kind starts from the seed, so it is the same with or without the others.
    for given in KINDS[kind](Random(options.seed)):
        trials.append(Trial(decoder, given))
        # A missing error does not end a kind, since it may hide a worse fault.
        if trials[-1].severity() > Severity.low:
            break
    worst = max(trials, key=Trial.severity)
    required = options.kinds is not None or kind not in OPTIONAL
    verdict = Verdict(kind, required, len(trials), worst if worst.fault else trials[-1])

    if verdict.word() == "FAIL":
        verdict.trial = shrink(worst)
    announce(verdict)
    if verdict.word() == "FAIL":
        save_output(options.save, kind, verdict.trial)
        save_input(options.save, kind, verdict.trial)
    return verdict


def test_kinds(options: Namespace, decoder: Decoder) -> list[Verdict]:
    check_that_it_starts(decoder)
    chosen = options.kinds or KINDS
    verdicts = [test_kind(options, decoder, kind) for kind in KINDS if kind in chosen]
    failures = [verdict for verdict in verdicts if verdict.word() == "FAIL"]
    required = sum(verdict.required for verdict in verdicts)

    if len(failures) > 1:
        # A small fault that real daemons cause matters more than a large one that none does.
        failures.sort(key=lambda v: (v.trial.origin().sent, v.trial.severity()), reverse=True)
        print("\nWorst first:")
        for verdict in failures:
            print(f"{verdict.kind:14}{verdict.detail()}")
    print(f"\nPassed {required - len(failures)} of {required} required kinds.")
    return verdicts


def replay(options: Namespace, decoder: Decoder) -> list[Verdict]:
    given = Input(options.replay.read_bytes(), options.cuts)
    if max(options.cuts, default=0) > len(given.wire):
        give_up(f"--cuts takes a number from 0 to {len(given.wire)}")
    if given.shape is Shape.UNCLEAR:
        give_up(f"{options.replay} is {given.shape.value}")
    if options.csv and os.path.exists(options.csv) and options.replay.samefile(options.csv):
        give_up(f"{options.replay} is both the input and an output")
    check_that_it_starts(decoder)

    verdict = Verdict("replay", required=True, inputs=1, trial=Trial(decoder, given))
    announce(verdict)
    save_output(options.save, verdict.kind, verdict.trial)
    return [verdict]


def write_table(path: str, verdicts: list[Verdict]) -> None:
    # Emptying one of the caller's descriptors would lose what has been written to it.
    is_descriptor = path.startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    with open(path, "a" if is_descriptor else "w") as file:
        table = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        table.writeheader()
        table.writerows(verdict.row() for verdict in verdicts)


def main() -> int:
    # These do not reach the decoder's process group, so leave by an exception, which kills it.
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))

    options = parse_options()
    decoder = Decoder(options.command, options.seconds, options.memory, options.merged)
    verdicts = replay(options, decoder) if options.replay else test_kinds(options, decoder)
    if options.csv:
        write_table(options.csv, verdicts)
    return 1 if any(verdict.word() == "FAIL" for verdict in verdicts) else 0


try:
    sys.exit(main())
except (OSError, SubprocessError, UnicodeError) as error:
    give_up(error)
