"""Fills in the pages and plots, which are Jinja2 templates."""

import inspect
import re
import subprocess
import textwrap
from pathlib import Path

import jinja2

from . import words
from .cases import largest_shortfall
from .contests import contest, contests, hardest
from .figures import figures
from .table import measured, most

HERE = Path(__file__).parent
TERMINAL = "set terminal svg size 820,420 font 'sans-serif,13' background 'white' noenhanced"


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def heading(*cells: object) -> str:
    return row(*cells) + "\n|" + "---|" * len(cells)


def environment(results: Path) -> jinja2.Environment:
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters.update(inspect.getmembers(words, inspect.isfunction))
    for function in most, largest_shortfall, contest, contests, hardest:
        jinja.filters[function.__name__] = function
    jinja.tests["measured"] = measured
    jinja.globals.update(figures(results), row=row, heading=heading)
    return jinja


def fill(paragraph: str) -> str:
    """Rewraps prose, whose lines the figures have made ragged."""
    if paragraph.startswith(("|", "#", "!", "<")):
        return paragraph
    prose = " ".join(paragraph.split())
    return textwrap.fill(prose, width=110, break_long_words=False, break_on_hyphens=False)


def page(jinja: jinja2.Environment, name: str) -> str:
    markdown = jinja.get_template(f"pages/{name}").render()
    paragraphs = re.split(r"\n\n+", markdown.strip())
    return "\n\n".join(map(fill, paragraphs)) + "\n"


def readme_with(paragraph: str) -> str:
    readme = Path("README.md").read_text(encoding="utf-8")
    marked = re.search(r"(?ms)^<!-- Figures.*?-->\n(.*?)^<!-- End", readme)
    if not marked:
        raise SystemExit("README.md has lost the comments around its figures")
    return readme[: marked.start(1)] + paragraph + readme[marked.end(1):]


def write_all(results: Path, top: Path) -> None:
    jinja = environment(results)
    plots = top / "docs/plots"
    plots.mkdir(parents=True)

    pages = {
        "REPORT.md": page(jinja, "report.md"),
        "docs/appendix.md": page(jinja, "appendix.md"),
        "README.md": readme_with(page(jinja, "readme.md")),
    }
    for name, markdown in pages.items():
        (top / name).write_text(markdown, encoding="utf-8")

    for plot in HERE.glob("plots/*.gp"):
        script = jinja.get_template(f"plots/{plot.name}").render().encode()
        svg = subprocess.check_output(["gnuplot", "-d", "-e", TERMINAL, "/dev/stdin"], input=script)
        (plots / f"{plot.stem}.svg").write_bytes(svg)
