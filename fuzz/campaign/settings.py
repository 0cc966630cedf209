"""The FUZZ_ variables, which rules.mk exports."""
import os
import re
import sys
from typing import NoReturn

EXIT_FOUND = 1
EXIT_TROUBLE = 2


def give_up(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(EXIT_TROUBLE)


def count(name: str) -> int:
    text = os.environ[name]
    if not re.fullmatch("[1-9][0-9]*", text):
        give_up(f"{name}={text} is not a whole number above 0")
    return int(text)


def size(name: str) -> int:
    text = os.environ[name]
    units = {"": 1, "K": 1 << 10, "M": 1 << 20}
    match = re.fullmatch("([0-9]+)([KM]?)", text)
    value = int(match[1]) * units[match[2]] if match else 0
    if not 64 <= value <= 64 << 20:
        give_up(f"{name}={text} is not a size from 64 to 64M")
    return value


SECONDS = count("FUZZ_SECONDS")
JOBS = count("FUZZ_JOBS")
MAX_SIZE = size("FUZZ_MAX_SIZE")
MAX_FAILURES = count("FUZZ_MAX_FAILURES")
MINIMISE = os.environ.get("FUZZ_MINIMISE") != "no"
MINIMISE_SECONDS = count("FUZZ_MINIMISE_SECONDS")
SANITIZER = os.environ["FUZZ_SANITIZER"]
DECODER = os.environ.get("FUZZ_DECODER", "")
BRIEF_TARGETS = os.environ["FUZZ_BRIEF"].split()

# The files that each target is for, from words of the form TARGET=FILE.
SUBJECTS = [word.split("=", 1) for word in os.environ["FUZZ_SUBJECTS"].split()]
