"""Runs a campaign. Exits 1 if anything was found.

Usage: campaign libfuzzer|afl TARGET...
"""
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

from . import settings, signals
from .commands import run
from .coverage import KERNEL, Profile, percent, total
from .findings import triage
from .page import Outcome, write_page
from .progress import Progress
from .results import HISTORY, Row, record
from .search import Search
from .target import Target


def say(text: str) -> None:
    """A terminal or a pipe that has closed must not cost the results."""
    with suppress(OSError):
        os.write(sys.stdout.fileno(), f"{text}\n".encode())


def seconds_for(target: Target) -> int:
    if target.name in settings.BRIEF_TARGETS:
        return max(1, settings.SECONDS // 4)
    return settings.SECONDS


def watch(search: Search, progress: Progress, seconds: int) -> None:
    """Waits until the search should end, and shows how it is doing: soon, then less often."""
    due = 1.0
    while search.keep_running() and not signals.stop_searching():
        time.sleep(0.1)
        # However short the time, the engine gets to start.
        if search.seconds >= seconds and search.engine.edges() > 0:
            return
        if search.seconds < due:
            continue
        due = search.seconds + min(search.seconds, 10)
        search.count()
        search.collect()
        progress.sample()
        now = progress.samples[-1]
        say(f"{search.target.name:10} {search.seconds:4.0f}/{seconds} s "
            f"{search.executions:12} executions {now.branches:5}/{progress.branches} branches "
            f"{now.inputs:6} inputs {len(search.failures):3} failures")
        if len(search.failures) >= settings.MAX_FAILURES:
            return


def fuzz(engine: str, target: Target, workers: int) -> Outcome | None:
    if signals.stop_searching():
        return None
    search = Search(engine, target)
    search.prepare()
    progress = Progress(search)
    if len(search.failures) < settings.MAX_FAILURES:
        with search.running(workers, seconds_for(target)):
            watch(search, progress, seconds_for(target))
        progress.sample()
    if not search.executions and not search.failures and not signals.stop_searching():
        log = search.workers[0].log.read_text(errors="replace")
        settings.give_up(f"{log[-2000:]}\n{engine} did not run {target.name}, "
                         "or that target does not start each run with fuzz_parse()")
    findings = triage(search, progress.profile)
    for finding in findings:
        say(f"\n{finding.text}")
    return Outcome(search, progress, findings)


def rows_of(outcomes: list[Outcome], date: str, kernel: str) -> list[Row]:
    together = Profile()
    for outcome in outcomes:
        together.include(outcome.progress.profile)
    sources = outcomes[0].search.target.sources if settings.DECODER else KERNEL
    whole = total(together.by_file(sources).values())
    return [{
        "engine": search.engine.name,
        "target": search.target.name,
        "sanitizer": settings.SANITIZER,
        "seconds": round(search.seconds, 1),
        "executions": search.executions,
        "edges": search.engine.edges(),
        "corpus": progress.samples[-1].inputs,
        "findings": len(findings),
        "date": date,
        "lines_percent": percent(whole.lines_reached, whole.lines) if whole.lines else "",
        "branches_percent": percent(whole.branches_reached, whole.branches) if whole.lines else "",
        "bytes": search.decoded,
        "kernel": kernel,
        "cpu_seconds": round(search.processor_seconds, 2),
        "max_size": settings.MAX_SIZE,
        "target_branches": progress.branches,
        "target_branches_at_start": progress.samples[0].branches,
        "target_branches_reached": progress.samples[-1].branches,
    } for search, progress, findings in outcomes]


def summarise(rows: list[Row]) -> None:
    line = ("{target:10} {cpu_seconds:>11} {executions:>12} {target_branches:>9} "
            "{target_branches_at_start:>9} {target_branches_reached:>8} {corpus:>7} {findings:>9}")
    say("\ntarget     processor s   executions  branches  at start  reached  corpus  findings")
    for row in rows:
        say(line.format_map(row))
    say(f"These rows were added to {HISTORY}")


def main(engine: str, *names: str) -> None:
    date = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    kernel = "" if settings.DECODER else run("sh", "fuzz/campaign/kernel-id.sh").strip()
    workers = max(1, settings.JOBS // len(names))
    signals.catch()
    say(f"Fuzzing {' '.join(names)} with {engine}. Ctrl-C stops, and keeps the work.")

    outcomes: list[Outcome] = []
    rows: list[Row] = []
    trouble = False
    with ThreadPoolExecutor(settings.JOBS // workers) as pool:
        for job in as_completed(pool.submit(fuzz, engine, Target(name), workers) for name in names):
            if isinstance(job.exception(), SystemExit):  # it has said why
                trouble = True
            elif outcome := job.result():
                outcomes.append(outcome)
                saved = rows
                rows = rows_of(outcomes, date, kernel)
                record(engine, rows, replaced=saved)
    if outcomes:
        summarise(rows)
        say(f"Coverage and findings: {write_page(engine, date, outcomes).resolve()}")
    if trouble:
        sys.exit(settings.EXIT_TROUBLE)
    if any(outcome.findings for outcome in outcomes):
        sys.exit(settings.EXIT_FOUND)


if __name__ == "__main__":
    main(*sys.argv[1:])
