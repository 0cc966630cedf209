"""The command line of unmux-conform."""
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from pathlib import Path

from inputs import TOP
from kinds import KINDS, OPTIONAL, unmux_gen

ABOUT = """Test a decoder of Docker's multiplexed stream. COMMAND, run by sh, reads the stream on
stdin and writes its payloads to stdout and stderr. It exits with 0 after a clean stream,
and with an error after a damaged one or a daemon's error.

Exit status: 0 passed, 1 failed, 2 could not be tested."""

UNITS = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}


def number(text: str) -> int:
    match = re.fullmatch("([0-9]+)([KMGT]?)", text.upper())
    if not match:
        raise ArgumentTypeError(f"'{text}' is not a number such as 4096 or 64M")
    return int(match[1]) * UNITS[match[2]]


def numbers(text: str) -> list[int]:
    return [number(word) for word in text.split(",")]


def kind_names(text: str) -> list[str]:
    names = text.split(",")
    for name in names:
        if name not in KINDS and name != "all":
            raise ArgumentTypeError(f"no kind is named '{name}'; --help lists them")
    return list(KINDS) if "all" in names else names


def parse_options() -> Namespace:
    """Exits after --help, --version or a mistake."""
    kinds = "kinds:\n"
    for name, make in KINDS.items():
        kinds += f"  {name:14}{make.__doc__}{' (optional)' if name in OPTIONAL else ''}\n"
    version = unmux_gen("--version").decode().split()[-1]

    parser = ArgumentParser(
        description=ABOUT, epilog=kinds, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("command", metavar="COMMAND", help="the decoder, in quotes")
    inputs = parser.add_mutually_exclusive_group()
    inputs.add_argument("--kinds", metavar="A,B", type=kind_names, action="extend",
                        help="test only these, or all, and require even the optional ones")
    inputs.add_argument("--replay", metavar="FILE", type=Path, help="test only that input")
    parser.add_argument("--cuts", metavar="A,B", type=numbers, default=[],
                        help="with --replay, the offsets at which to cut its reads")
    parser.add_argument("--merged", action="store_true",
                        help="the decoder writes both streams to stdout, in the order they came")
    parser.add_argument("--seconds", metavar="N", type=number, default=5,
                        help="time limit for each input (default 5)")
    parser.add_argument("--memory", metavar="BYTES", type=number, default="256M",
                        help="limit on resident memory, with K, M or G (default 256M)")
    parser.add_argument("--seed", metavar="N", type=number, default=1,
                        help="for generated streams and random cuts (default 1)")
    parser.add_argument("--save", metavar="FOLDER", type=Path, default=TOP / "build/conform",
                        help="where failing inputs go (default: conform, beside this program)")
    parser.add_argument("--csv", metavar="FILE", help="also write the verdicts to FILE")
    parser.add_argument("--version", action="version", version=f"unmux-conform {version}")

    options = parser.parse_args()
    if not options.command:
        parser.error("the command is empty")
    if options.seconds < 1 or options.memory < UNITS["M"]:
        parser.error("the least limits are --seconds 1 and --memory 1M")
    if options.cuts and not options.replay:
        parser.error("--cuts needs --replay")
    return options
