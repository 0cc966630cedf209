"""Draws results with gnuplot: a row of three bars for each strategy on each load."""
import subprocess
from pathlib import Path

from results import Row, noise_warning

COLOURS = {"unmux": 0x0072B2, "greedy": 0xD55E00, "one-read": 0x009E73}
GREY = 0x999999


def wait_bar(row: Row, wait: str) -> str:
    return f'{row[wait]} "{row.ms(wait)}"' if row.cells[wait] else 'NaN ""'


def bars(row: Row) -> str:
    load = f"{row['load']:.0%} load" if row["rate"] else row.scenario
    name = f"{row['connections']:.0f} logs, {load}: {row.label}"
    colour = COLOURS.get(row.label, GREY)
    share = f'{row.share} "{row.share:.0%}"'
    return f'"{name}" {colour} {wait_bar(row, "p99_us")} {share} {wait_bar(row, "busy_p99_us")}'


def draw(rows: list[Row], path: Path) -> None:
    script = ["$bars << END", *map(bars, rows), "END", f'warning = "{noise_warning(rows)}"']
    script.append(Path(__file__).with_suffix(".gp").read_text())
    with path.open("w") as picture:
        subprocess.run(["gnuplot"], input="\n".join(script), text=True, stdout=picture, check=True)
