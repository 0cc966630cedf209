"""Draws results with gnuplot: a row of three bars for each strategy on each load."""
import re
import subprocess
from pathlib import Path

from advice import noise_warning
from figures import Row

COLOURS = {"unmux": 0x0072B2, "greedy": 0xD55E00, "one-read": 0x009E73}
GREY = 0x999999


def wait_bar(row: Row, wait: str) -> str:
    return f'{row[wait]} "{row.ms(wait)}"' if wait in row.figures else 'NaN ""'


def bars(row: Row) -> str:
    name = re.sub('["\n]', " ", f"{row.settings.title}: {row.strategy.label}")
    colour = COLOURS.get(row.strategy.label, GREY)
    share = f'{row.share} "{row.share:.0%}"'
    return f'"{name}" {colour} {wait_bar(row, "p99_us")} {share} {wait_bar(row, "busy_p99_us")}'


def draw(rows: list[Row], path: str) -> None:
    script = ["$bars << END", *map(bars, rows), "END", f'warning = "{noise_warning(rows)}"']
    script.append(Path(__file__).with_suffix(".gp").read_text())
    with open(path, "w") as picture:
        subprocess.run(["gnuplot"], input="\n".join(script), text=True, stdout=picture, check=True)
