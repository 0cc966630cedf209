#!/usr/bin/python3 -B
"""build/latency: a table and an answer for each scenario. docs/benchmarks.md has the method."""
import signal
import sys

from advice import advise
from results import Results
from settings import PARSER, parse
from table import LEGEND


def answer_own_load(flags: list[str], path: str = "") -> Results:
    loads = parse(flags)
    for settings in loads:
        if settings.conflict:
            PARSER.error(settings.conflict)
    results = Results(flags, path)
    print(LEGEND)
    for settings in loads:
        print(advise(results.compare(settings)))
    if not results.rows:
        sys.exit(1)
    return results


if __name__ == "__main__":
    for ending in signal.SIGINT, signal.SIGPIPE:
        signal.signal(ending, signal.SIG_DFL)  # in place of a traceback
    answer_own_load(sys.argv[1:])
