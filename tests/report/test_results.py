"""Which results are published, and that none is lost."""

import re

from report_tree import COMMITTED, TOP, ReportTest

KEEP_FUZZ = "sh bench/report/keep-fuzz.sh"
CAMPAIGN = "engine,target,sanitizer,seconds,executions,edges,corpus,findings"

# Stand-ins for the real goals, which take minutes. Each fails until the file `mended` exists.
GOALS = """
.PHONY: fuzz
prove:
\tprintf 'machine,proved,goals\\nz80,41,42\\n' >build/results/proof.csv
\ttest -e mended
bench-recipe:
\tprintf 'callback,lines\\nyielding,54300\\ngreedy,54300\\n' >build/results/recipe.csv
\ttest -e mended
fuzz:
\tcp campaign.csv build/results/fuzz-libfuzzer.csv
\ttest -e mended
"""


class Publishing(ReportTest):
    def setUp(self):
        super().setUp()
        self.write("Makefile", self.read("Makefile") + GOALS)

    def test_the_pages_are_up_to_date_or_need_make_report_only(self):
        self.assertIn("Wrote REPORT.md", self.render())
        self.assert_nothing_replaced()

    def test_the_pages_ask_for_no_column_that_the_results_lack(self):
        self.assert_never_says("not measured")

    def test_a_failed_benchmark_is_left_out_but_a_failed_proof_or_campaign_is_a_result(self):
        row = "libfuzzer,new,address,1,7,1,1,1"
        self.write("campaign.csv", f"{CAMPAIGN}\n{row}\n")
        printed = self.shell("make report REPORT_GOALS='bench-recipe prove fuzz'", fails=True)
        self.assertIn("make report REPORT_GOALS='bench-recipe prove fuzz'", printed)
        self.assertIn(row, self.read(f"{COMMITTED}/fuzz-libfuzzer.csv"))
        self.assert_says("41 of 42 goals")
        self.assert_never_says("54,300")

        self.shell("touch mended; make report REPORT_GOALS=bench-recipe")
        self.assert_says("41 of 42 goals", "54,300")

    def test_brief_results_are_shown_and_never_published(self):
        self.shell("touch mended; make report REPORT_GOALS=prove BRIEF=1")
        self.assertIn("brief runs measure nothing", self.render())
        self.assert_says("41 of 42", top="build/report")
        self.assert_nothing_replaced()

    def test_a_result_that_is_removed_or_remade_by_hand_is_published_only_if_kept(self):
        self.shell("touch mended; make report REPORT_GOALS=prove; rm build/results/proof.csv")
        self.assertIn("proof.csv is missing", self.render())

        self.write("build/results/proof.csv", "machine,proved\nz80,39\n")
        self.shell("touch -d yesterday build/results/proof-machine.csv")
        self.assertIn("rewritten build/results/proof.csv", self.render())
        self.assert_says("41 of 42")

        self.shell(f"{KEEP_FUZZ} && make report-only")
        self.assert_says("proves 39 of")

    def test_each_campaign_is_added_once_and_none_is_dropped(self):
        before = self.read(f"{COMMITTED}/fuzz-afl.csv").splitlines()
        self.write("a.csv", f"{CAMPAIGN}\nafl,time,address,1,20,1,1,0\n")
        self.write(
            "b.csv",
            f"{CAMPAIGN},later\n"
            "afl,time,address,1,20,1,1,0,\n"
            "afl,adapter,address,1,30,1,1,1,\n"
            "afl,pump,address,1,40,1,1,1,x\n",
        )
        self.shell(f"{KEEP_FUZZ} a.csv && {KEEP_FUZZ} b.csv a.csv")

        after = self.read(f"{COMMITTED}/fuzz-afl.csv").splitlines()
        self.assertEqual(len(after), len(before) + 2)
        for old, new in zip(before, after):
            self.assertTrue(new.startswith(old), new)
        self.assertRegex(after[-1], "^afl,pump,.*,x$")

    def test_a_users_own_file_among_the_results_is_left_alone(self):
        self.write(f"{COMMITTED}/mine.csv", "a\n1\n")
        self.render()
        self.assertEqual(self.read(f"{COMMITTED}/mine.csv"), "a\n1\n")

    def test_only_campaigns_are_kept_as_campaigns(self):
        self.assertIn("not a table of campaigns", self.shell(f"{KEEP_FUZZ} Makefile", fails=True))


# A release's sample has the files that it added, or added columns to.
SAMPLES_SAY = {
    "1.0.0": (
        "| `greedy` | never answered |",
        "| unmux, counted turns | 10 ms | never answered |",
        "| `docker-modem-1.0.9` | 29 ms | 78 ms | 79 ms |",
        "| `logs/65536/fresh` | 29 |",
        "| unmux | 2.9 GB/s | 4.8 GB/s |",
        "231 of 231 goals",
        "The mutation scores were not measured",
    ),
    "1.1.0": (
        "| 0.15 ms, where `capped` never answered | 7.4 ms, where",
        "| 17 ms, where `docker-modem-1.0.9` never answered |",
        "| `unmux.c` | 2 | 50% | 50% |",
    ),
    "1.2.0": ("| 2.3 ms, 79% |", "| Greedy | 13 s |", "| unmux | 7.0 ms |"),
}


class EarlierReleases(ReportTest):
    def test_the_results_of_each_release_open(self):
        for release, phrases in SAMPLES_SAY.items():
            sample = (TOP / f"tests/report/samples/{release}.txt").read_text()
            parts = re.split(r"(?m)^== (.*)\n", sample)
            for name, text in zip(parts[1::2], parts[2::2]):
                self.write(f"build/results/{name}", text)
            self.assertIn("they are from an earlier release", self.render())
            self.assert_says(*phrases, top="build/report")
            self.assert_nothing_replaced()
