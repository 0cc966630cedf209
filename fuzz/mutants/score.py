"""Judges a random sample of each kernel file's mutants, and prints the survivors and the scores.

Usage: score [FILE...]
"""
import os
import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz.campaign.results import RESULTS, write_table
from fuzz.campaign.settings import count, give_up

from .generate import Mutant, mutants_of
from .judge import JUDGES, build_judges, judge

VERDICTS = ("invalid", "killed", "caught", "survived")
SEED = count("FUZZ_SAMPLE_SEED")
SAMPLE = sys.maxsize if os.environ["FUZZ_SAMPLE"] == "all" else count("FUZZ_SAMPLE")


def describe(verdicts: Counter[str]) -> str:
    dead = verdicts["killed"] + verdicts["caught"]
    judged = dead + verdicts["survived"]
    if not judged:
        return "no mutant compiled"
    return f"{dead / judged:.0%} of {judged} die, {verdicts['killed'] / judged:.0%} by seeds alone"


def score(file: Path) -> dict[str, object]:
    mutants = mutants_of(file)
    sample = random.Random(SEED).sample(mutants, min(SAMPLE, len(mutants)))
    sample.sort(key=lambda mutant: mutant.start)
    build_judges(file)
    if judge(Mutant(file, file.read_text(), 0, 0, "")) != "survived":
        give_up(f"{file} fails with no mutation, so a kill would mean nothing")

    verdicts = Counter[str]()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for mutant, verdict in zip(sample, pool.map(judge, sample)):
            verdicts[verdict] += 1
            if verdict == "survived":
                print(f"  {mutant}", flush=True)
    print(f"{file.name}: {describe(verdicts)}, out of {len(mutants)} generated", flush=True)
    return {
        "file": file.name,
        "generated": len(mutants),
        "sampled": len(sample),
        **{verdict: verdicts[verdict] for verdict in VERDICTS},
        "seed": SEED,
    }


def main(*names: str) -> None:
    for name in set(names) - set(JUDGES):
        give_up(f"FUZZ_MUTANTS={name} is not generated, planted or one of {' '.join(JUDGES)}")
    print("Each file's survivors, and then its score:")
    rows = [score(Path("kernel", name)) for name in names or JUDGES]
    write_table(RESULTS / "fuzz-score.csv", rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
