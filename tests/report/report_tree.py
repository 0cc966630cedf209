"""A scratch tree in which a test makes the report, as a user would."""

import csv
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

TOP = Path.cwd()
PAGES = "REPORT.md", "docs/appendix.md", "README.md"
COMMITTED = "bench/report/results"
FOLDERS = "bench/report", "docs", "kernel", "fuzz/campaign", "corpus/findings"

Row = dict[str, object]


class ReportTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.tree = Path(scratch.name)
        for folder in FOLDERS:
            shutil.copytree(TOP / folder, self.tree / folder)
        for page in "README.md", "REPORT.md":
            shutil.copy(TOP / page, self.tree)
        (self.tree / "build/results").mkdir(parents=True)
        self.write("Makefile", "CC := cc\ninclude bench/report/rules.mk\n")

    def write(self, name: str, text: str) -> None:
        (self.tree / name).write_text(text, encoding="utf-8")

    def read(self, name: str) -> str:
        return (self.tree / name).read_text(encoding="utf-8")

    def write_table(self, name: str, *rows: Row) -> None:
        columns = list({column: None for row in rows for column in row})
        with (self.tree / name).open("w") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(rows)

    def forget_results(self) -> None:
        for path in (self.tree / COMMITTED).iterdir():
            path.unlink()

    def run_command(self, *command: str, fails: bool = False) -> str:
        """Returns all that it printed. Our own make's settings stay out."""
        result = subprocess.run(
            command,
            cwd=self.tree,
            env={"PATH": os.environ["PATH"]},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.assertEqual(result.returncode != 0, fails, result.stdout)
        return result.stdout

    def kernel(self) -> str:
        return self.run_command("sh", "fuzz/campaign/kernel-id.sh").strip()

    def render(self) -> str:
        return self.run_command("make", "report-only")

    def text(self, top: str) -> str:
        """The pages, without their line breaks."""
        pages = (self.read(f"{top}/{page}") for page in PAGES)
        return " ".join(" ".join(pages).split())

    def assert_says(self, *phrases: str, top: str = ".") -> None:
        for phrase in phrases:
            self.assertTrue(phrase in self.text(top), f"lacks: {phrase}")

    def assert_never_says(self, phrase: str) -> None:
        self.assertFalse(phrase in self.text("."), f"says: {phrase}")

    def assert_nothing_replaced(self) -> None:
        for name in *PAGES, COMMITTED:
            self.run_command("diff", "-r", str(TOP / name), name)
