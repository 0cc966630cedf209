"""Draws results with gnuplot: a group of bars for each load, and a bar for each strategy."""
import itertools
import subprocess
from pathlib import Path

from results import Row, noise_warning

COLOURS = {"unmux": 0x0072B2, "greedy": 0xD55E00, "one-read": 0x009E73}
GREY = 0x999999


def name_of_load(row: Row) -> str:
    if row["rate"]:
        return f"{row['connections']:.0f} logs at {row['load']:.0%} load"
    return f"{row.scenario}, {row['connections']:.0f} logs"


def wait_cells(row: Row, wait: str) -> str:
    """A bar's height, and the text above it."""
    if not row.cells[wait]:
        return 'NaN ""'
    text = row.ms(wait).removesuffix(" ms").replace("over ", ">")
    return f'{row[wait] / 1000} "{text}"'


def draw(rows: list[Row], path: Path) -> None:
    bars = []
    loads = []
    x = 0
    for name, group in itertools.groupby(rows, name_of_load):
        first = x
        for row in group:
            share = f'{100 * row.share} "{100 * row.share:.0f}"'
            cells = f'{wait_cells(row, "p99_us")} {share} {wait_cells(row, "busy_p99_us")}'
            bars.append(f'{x} {COLOURS.get(row.label, GREY)} "{row.label}" {cells}')
            x += 1
        loads.append(f'{(first + x - 1) / 2} "{name}"')
        x += 1

    # picture.gp reads these.
    script = ["$bars << END", *bars, "END", "$loads << END", *loads, "END"]
    script += [f"right = {x - 1}", f'warning = "{noise_warning(rows)}"']
    script += [f"most_percent = {100 * max(1, *(row.share for row in rows))}"]
    script += [Path(__file__).with_suffix(".gp").read_text()]
    with path.open("w") as picture:
        subprocess.run(["gnuplot"], input="\n".join(script), text=True, stdout=picture, check=True)
