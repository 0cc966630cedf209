"""Reports what the committed seeds reach. Fails unless that is all of the kernel.

Usage: seed_coverage TARGET...
"""
import sys
from pathlib import Path

from .coverage import KERNEL, Profile
from .results import RESULTS, write_table
from .target import Target, files_in

HTML = Path("build/fuzz/coverage/html")


def main(*names: str) -> None:
    profile = Profile()
    sources = set(KERNEL)
    for target in map(Target, names):
        profile.add(target, files_in(target.seeds))
        sources.update(target.sources)
    profile.html(f"-output-dir={HTML}", *sources)

    rows = []
    missed = 0
    print(f"{'file':32} {'lines':>6} {'missed':>7} {'branches':>9} {'missed':>7}")
    for path, reached in sorted(profile.by_file(sorted(sources)).items()):
        lines_missed = reached.lines - reached.lines_reached
        branches_missed = reached.branches - reached.branches_reached
        name = path.name if path in KERNEL else str(path)
        print(f"{name:32} {reached.lines:6} {lines_missed:7} "
              f"{reached.branches:9} {branches_missed:7}")
        rows.append({
            "file": name,
            "lines": reached.lines,
            "lines_missed": lines_missed,
            "branches": reached.branches,
            "branches_missed": branches_missed,
        })
        if path in KERNEL:
            missed += lines_missed + branches_missed
    write_table(RESULTS / "fuzz-coverage.csv", rows)
    print(f"Line by line: {HTML}/index.html")
    if missed:
        sys.exit("The seeds miss part of the kernel. Only an AVX2 path that this CPU lacks is "
                 "expected.")


if __name__ == "__main__":
    main(*sys.argv[1:])
