"""Which results are published, and that none is lost."""

import os
import re

from report_tree import COMMITTED, TOP, ReportTest

KEEP_FUZZ = "sh", "bench/report/keep-fuzz.sh"
CAMPAIGN = "engine,target,sanitizer,seconds,executions,edges,corpus,findings"

# Stand-ins for the real goals, which take minutes.
GOALS = """
.PHONY: fuzz
prove:
\tprintf 'machine,proved,goals\\nz80,41,42\\n' >build/results/proof.csv
\ttest ! -e unproved
bench-recipe:
\tprintf 'callback,lines\\nyielding,54300\\ngreedy,54300\\n' \\
\t\t>build/results/recipe.csv
\ttest -e mended
fuzz:
\tcp campaign.csv build/results/fuzz-libfuzzer.csv
\tfalse
"""


class Publishing(ReportTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("Makefile", self.read("Makefile") + GOALS)

    def report(self, goals: str, *settings: str, fails: bool = False) -> str:
        command = "make", "report", f"REPORT_GOALS={goals}", *settings
        return self.run_command(*command, fails=fails)

    def test_the_pages_are_up_to_date_or_need_make_report_only(self) -> None:
        self.assertIn("Wrote REPORT.md", self.render())
        self.assert_nothing_replaced()

    def test_a_goal_that_fails_costs_only_its_own_results(self) -> None:
        printed = self.report("bench-recipe prove", fails=True)
        self.assertIn("make report REPORT_GOALS='bench-recipe'", printed)
        self.assert_says("41 of 42 goals for z80")
        self.assert_never_says("54,300")

        self.write("mended", "")
        self.report("bench-recipe")
        self.assert_says("41 of 42 goals for z80", "54,300")

    def test_a_proof_that_fails_is_published_too(self) -> None:
        self.write("unproved", "")
        self.report("prove", fails=True)
        self.assert_says("41 of 42")

    def test_a_campaign_with_a_finding_is_recorded(self) -> None:
        row = "libfuzzer,new,address,1,7,1,1,1"
        self.write("campaign.csv", f"{CAMPAIGN}\n{row}\n")
        self.report("fuzz", fails=True)
        self.assertIn(row, self.read(f"{COMMITTED}/fuzz-libfuzzer.csv"))

    def test_brief_results_are_shown_and_never_published(self) -> None:
        self.report("prove", "BRIEF=1")
        self.assertIn("brief runs measure nothing", self.render())
        self.assert_says("41 of 42", top="build/report")
        self.assert_nothing_replaced()

    def test_a_later_run_by_hand_is_not_published(self) -> None:
        self.report("prove")
        self.write("build/results/proof.csv", "machine,proved\nz80,39\n")
        os.utime(self.tree / "build/results/proof-machine.csv", (0, 0))
        self.assertIn("rewritten build/results/proof.csv", self.render())
        self.assert_says("41 of 42")

        self.run_command(*KEEP_FUZZ)
        self.render()
        self.assert_says("proves 39 of")

    def test_a_missing_result_is_named(self) -> None:
        self.report("prove")
        (self.tree / "build/results/proof.csv").unlink()
        self.assertIn("proof.csv is missing", self.render())
        self.assert_says("41 of 42")

    def test_each_campaign_is_added_once_and_none_is_dropped(self) -> None:
        before = self.read(f"{COMMITTED}/fuzz-afl.csv").splitlines()
        self.write("a.csv", f"{CAMPAIGN}\nafl,time,address,1,20,1,1,0\n")
        self.write(
            "b.csv",
            f"{CAMPAIGN},later\n"
            "afl,time,address,1,20,1,1,0,\n"
            "afl,adapter,address,1,30,1,1,1,\n"
            "afl,pump,address,1,40,1,1,1,x\n",
        )
        self.run_command(*KEEP_FUZZ, "a.csv")
        self.run_command(*KEEP_FUZZ, "b.csv", "a.csv")

        after = self.read(f"{COMMITTED}/fuzz-afl.csv").splitlines()
        self.assertEqual(len(after), len(before) + 2)
        for old, new in zip(before, after):
            self.assertTrue(new.startswith(old), new)
        self.assertRegex(after[-1], "^afl,pump,.*,x$")

    def test_only_campaigns_are_kept_as_campaigns(self) -> None:
        printed = self.run_command(*KEEP_FUZZ, "Makefile", fails=True)
        self.assertIn("Makefile is not a table of campaigns", printed)


class EarlierReleases(ReportTest):
    """A release's sample has the files that it added, or added columns to."""

    def open_results(self, *releases: str) -> None:
        for release in releases:
            sample = TOP / f"tests/report/samples/{release}.txt"
            parts = re.split(r"(?m)^== (.*)\n", sample.read_text())
            for name, text in zip(parts[1::2], parts[2::2]):
                self.write(f"build/results/{name}", text)
        self.assertIn("they are from an earlier release", self.render())
        self.assert_nothing_replaced()

    def test_results_of_1_0_0_open(self) -> None:
        self.open_results("1.0.0")
        self.assert_says(
            "| `greedy` | never answered |",
            "| unmux, counted turns | 10 ms | never answered |",
            "| `docker-modem-1.0.9` | 1 | 29 ms | 78 ms | 79 ms |",
            "| `logs/65536/fresh` | 29 |",
            "| unmux | 2.9 GB/s | 4.8 GB/s |",
            "231 of 231 goals",
            "The mutation scores were not measured",
            top="build/report",
        )

    def test_results_of_1_1_0_open(self) -> None:
        self.open_results("1.0.0", "1.1.0")
        self.assert_says(
            "| unmux | 0.044 ms | 0.15 ms | 7.4 ms |",
            "| `capped` | never answered |",
            "| unmux | 5 | 1.0 ms |",
            "| `unmux.c` | 2 | 100% | 100% |",
            top="build/report",
        )

    def test_results_of_1_2_0_open(self) -> None:
        self.open_results("1.0.0", "1.1.0", "1.2.0")
        self.assert_says(
            "| 2.3 ms, 79% |",
            "7.0 ms with unmux, against 13 s",
            top="build/report",
        )
