"""Runs a campaign, and writes its table and its page. Exits 1 if anything was found.

Usage: campaign libfuzzer|afl TARGET...
"""
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jinja2

from . import settings, signals
from .commands import run
from .coverage import KERNEL, Profile
from .job import Job, code_id, say
from .results import HISTORY, Row, record
from .target import Target

HERE = Path(__file__).parent
SUMMARY = ("{target:10} {cpu_seconds:>11} {executions:>12} {target_branches:>9} "
           "{target_branches_at_start:>9} {target_branches_reached:>8} {corpus:>7} {findings:>9}")


def percent(part: int, whole: int) -> float | str:
    """Rounded down, so that 100 means all."""
    return 1000 * part // whole / 10 if whole else ""


def rows_of(jobs: list[Job], engine: str, date: str, kernel: str) -> list[Row]:
    together = Profile()
    for job in jobs:
        together.include(job.profile)
    whole = together.totals(jobs[0].target.sources if settings.DECODER else KERNEL)
    return [{
        "engine": engine,
        "target": job.target.name,
        "sanitizer": settings.SANITIZER,
        "seconds": round(job.search.seconds, 1),
        "executions": job.search.executions,
        "edges": job.search.engine.edges(job.search.folder),
        "corpus": job.samples[-1].inputs,
        "findings": len(job.bugs),
        "date": date,
        "lines_percent": percent(whole["lines_reached"], whole["lines"]),
        "branches_percent": percent(whole["branches_reached"], whole["branches"]),
        "bytes": job.search.decoded,
        "kernel": kernel,
        "cpu_seconds": round(job.search.processor_seconds, 2),
        "max_size": settings.MAX_SIZE,
        "target_branches": job.branches,
        "target_branches_at_start": job.samples[0].reached,
        "target_branches_reached": job.samples[-1].reached,
        "code": job.code,
    } for job in jobs]


def write_page(jobs: list[Job], rows: list[Row]) -> Path:
    """The page is plain files, which need no server. Each campaign has a folder of its own."""
    folder = Path(tempfile.mkdtemp(prefix="page-", dir="build/fuzz")).resolve()
    for job in jobs:
        stem = folder / job.target.name
        points = ["{} {} {}\n".format(*sample) for sample in job.samples]
        stem.with_suffix(".dat").write_text("".join(points))
        run("gnuplot", "-c", HERE / "progress.gnuplot", stem, str(job.branches))
        if job.target.sources:
            job.profile.write_html(stem, job.target.sources)
    # Escaping keeps the bytes of an input, which replays show, from becoming markup.
    template = jinja2.Template((HERE / "page.html").read_text(encoding="utf-8"), autoescape=True,
                               undefined=jinja2.StrictUndefined)
    text = template.render(jobs=jobs, rows=rows, link=lambda file: os.path.relpath(file, folder))
    page = folder / "index.html"
    page.write_text(text, encoding="utf-8")
    return page


def main(engine: str, *names: str) -> None:
    date = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    kernel = code_id()
    workers = max(1, settings.JOBS // len(names))
    jobs: list[Job] = []

    def fuzz(name: str) -> None:
        if not signals.stop_searching():
            job = Job(engine, Target(name))
            job.fuzz(workers)
            jobs.append(job)

    signals.catch()
    say(f"Fuzzing {' '.join(names)} with {engine}. Ctrl-C stops, and keeps the work.")
    with ThreadPoolExecutor(settings.JOBS // workers) as pool:
        outcomes = [pool.submit(fuzz, name) for name in names]
    if jobs:
        rows = rows_of(jobs, engine, date, kernel)
        executions = record(engine, rows)
        say("\ntarget     processor s   executions  branches  at start  reached  corpus  findings")
        for row in rows:
            say(SUMMARY.format_map(row))
        say(f"These rows were added to {HISTORY}, which now counts {executions} executions")
        say(f"Coverage and findings: {write_page(jobs, rows)}")
    for outcome in outcomes:
        outcome.result()  # trouble with one target is raised only when the rest are recorded
    if any(job.bugs for job in jobs):
        sys.exit(settings.EXIT_FOUND)


if __name__ == "__main__":
    main(*sys.argv[1:])
