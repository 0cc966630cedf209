"""Fills in the pages and plots, which are Jinja2 templates."""

import re
import subprocess
import textwrap
from collections.abc import Callable
from pathlib import Path

import jinja2

from . import table, words
from .figures import cases, decoding, fuzzing, gateway, latency, losses
from .figures import machines, node, promise

HERE = Path(__file__).parent
LEDGER = Path("corpus/findings/ledger.csv")

FILTERS: tuple[Callable[..., object], ...] = (
    *words.FILTERS, *cases.FILTERS, *losses.FILTERS, table.most,
)


def figures(results: Path) -> dict[str, object]:
    """The names that a template can use."""
    simulated = latency.read_cases(
        results, "latency.csv", "sweep.csv", "targets.csv"
    )
    daemon = latency.read_cases(results, "docker.csv")
    in_node = node.read_cases(results)
    return {
        "simulated": simulated,
        "loads": cases.in_scenarios(simulated, "rate"),
        "daemon": daemon,
        "node": in_node,
        "losses": losses.find(simulated + daemon),
        "node_losses": losses.find(in_node),
        "promise": promise.read_loads(results),
        "gateway": gateway.read_longest(results),
        "decoding": decoding.Decoding(results),
        "fuzzing": fuzzing.Fuzzing(results, LEDGER),
        "machines": machines.Machines(results),
    }


def environment(results: Path) -> jinja2.Environment:
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    for function in FILTERS:
        jinja.filters[function.__name__] = function
    jinja.tests["measured"] = table.measured
    jinja.globals.update(figures(results))
    return jinja


def fill(paragraph: str) -> str:
    """Rewraps prose, whose lines the figures have made ragged."""
    if paragraph.startswith(("|", "#", "!", "<")):
        return paragraph
    items = re.split(r"\n(?=- )", paragraph)
    return "\n".join(
        textwrap.fill(
            " ".join(item.split()),
            width=110,
            subsequent_indent="  " if item.startswith("- ") else "",
            break_long_words=False,
            break_on_hyphens=False,
        )
        for item in items
    )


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
        svg = subprocess.check_output(["gnuplot", "-d"], input=script)
        (plots / f"{plot.stem}.svg").write_bytes(svg)
