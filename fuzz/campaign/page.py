"""Writes a campaign's page: plain files, which need no server."""
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import jinja2

from . import settings
from .commands import run
from .findings import Finding
from .progress import Progress
from .search import Search
from .target import CAMPAIGNS

HERE = Path(__file__).parent


class Outcome(NamedTuple):
    search: Search
    progress: Progress
    findings: list[Finding]


def plot(progress: Progress, stem: Path) -> None:
    rows = [f"{s.processor_seconds} {s.branches} {s.inputs}\n" for s in progress.samples]
    stem.with_suffix(".dat").write_text("".join(rows))
    run("gnuplot", "-c", HERE / "progress.gnuplot", stem, str(progress.branches))


def write_page(engine: str, date: str, outcomes: list[Outcome]) -> Path:
    folder = CAMPAIGNS / "pages" / f"{engine}-{settings.SANITIZER}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for search, progress, _ in outcomes:
        name = search.target.name
        plot(progress, folder / name)
        for number, source in enumerate(progress.by_file):
            listing = progress.profile.html(source)
            (folder / f"{name}-{number}.html").write_text(listing)

    # Escaping keeps the bytes of an input, which replays show, from becoming markup.
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["link"] = lambda path: os.path.relpath(path, folder)
    templates.filters["commas"] = "{:,}".format
    page = folder / "index.html"
    text = templates.get_template("page.html").render(
        engine={"libfuzzer": "libFuzzer", "afl": "AFL++"}[engine],
        date=date,
        settings=settings,
        outcomes=outcomes,
    )
    page.write_text(text, encoding="utf-8")
    return page
