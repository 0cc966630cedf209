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

# The kernel, the programs and the targets name the code that a campaign ran on.
FOLDERS = "bench/report", "docs", "corpus/findings", "kernel", "programs", "fuzz"


class ReportTest(unittest.TestCase):
    def setUp(self):
        self.tree = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in FOLDERS:
            shutil.copytree(TOP / folder, self.tree / folder)
        for page in "README.md", "REPORT.md":
            shutil.copy(TOP / page, self.tree)
        (self.tree / "build/results").mkdir(parents=True)
        self.write("Makefile", "CC := cc\ninclude bench/report/rules.mk\n")

    def write(self, name, text):
        (self.tree / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.tree / name).read_text(encoding="utf-8")

    def write_table(self, name, *rows):
        columns = list({column: None for row in rows for column in row})
        with (self.tree / name).open("w") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(rows)

    def shell(self, command, fails=False):
        """Returns all that it printed. Our own make's settings stay out."""
        result = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {command}"],
            cwd=self.tree,
            env={"PATH": os.environ["PATH"]},
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.assertEqual(result.returncode != 0, fails, result.stdout)
        return result.stdout.strip()

    def render(self):
        return self.shell("make report-only")

    def text(self, top="."):
        """The pages, without their line breaks."""
        return " ".join(word for page in PAGES for word in self.read(f"{top}/{page}").split())

    def assert_says(self, *phrases, top="."):
        for phrase in phrases:
            self.assertTrue(phrase in self.text(top), f"lacks: {phrase}")

    def assert_never_says(self, *phrases):
        for phrase in phrases:
            self.assertFalse(phrase in self.text(), f"says: {phrase}")

    def assert_nothing_replaced(self):
        for name in *PAGES, COMMITTED:
            self.shell(f"diff -r '{TOP / name}' {name}")
