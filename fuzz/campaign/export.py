"""Copies targets with their dictionaries, options and seeds, as ClusterFuzz expects them.

Usage: export BUILD OUT TARGET...
"""
import shutil
import sys
import zipfile
from pathlib import Path

from .inputs import load
from .target import DICTIONARY, Target


def main(build: str, out: str, *names: str) -> None:
    Path(out).mkdir(parents=True, exist_ok=True)
    for name in names:
        target = Target(name)
        if not Path(build).samefile(out):
            shutil.copy(Path(build, name), out)
        shutil.copy(DICTIONARY, Path(out, f"{name}.dict"))
        Path(out, f"{name}.options").write_text(
            f"[libfuzzer]\nmax_len = {target.max_size}\nentropic_scale_per_exec_time = 1\n")
        with zipfile.ZipFile(Path(out, f"{name}_seed_corpus.zip"), "w") as archive:
            for file in load(target.seeds, target.committed_findings):
                archive.write(file)


if __name__ == "__main__":
    main(*sys.argv[1:])
