"""What the pages say follows from the results."""

from report_tree import COMMITTED, ReportTest, Row


def run(drain: str, wait_us: float, **columns: object) -> Row:
    usual: Row = {"scenario": "connections", "drain": drain, "connections": 60}
    usual |= {"sink_ns": 100, "baseline": "one-read", "speed": 1, "cut_us": 0}
    waits = dict.fromkeys(("p50_us", "p99_us", "max_us"), wait_us)
    return usual | waits | columns


def loaded(load: float, drain: str, wait_us: float, **columns: object) -> Row:
    rate = {"scenario": "rate", "rate": 2e5 * load, "load": load}
    return run(drain, wait_us, sink_ns=5000) | rate | columns


class Figures(ReportTest):
    def setUp(self) -> None:
        super().setUp()
        self.forget_results()

    def sweep(self, *rows: Row, kernel: str = "") -> None:
        self.write_table(f"{COMMITTED}/sweep.csv", *rows)
        self.write_table(
            f"{COMMITTED}/sweep-machine.csv",
            {"name": "kernel", "value": kernel or self.kernel()},
        )
        self.render()

    def test_each_wait_stands_beside_the_share_delivered(self) -> None:
        self.sweep(
            loaded(0.8, "one-read", 38700, delivered=0.97, busy_p99_us=900),
            loaded(0.8, "timed", 2349, delivered=0.79, busy_p99_us=72000),
            loaded(2, "greedy", 9876e3, delivered=0.47, cut_us=5e5),
            loaded(2, "one-read", 13.1e6, delivered=0.45),
            loaded(2, "timed", 107, delivered=0.41),
        )
        self.assert_says(
            "| 200% | never answered, 47% | 13 s, 45% |",
            "| 0.11 ms, 41% |",
            "pay most for unmux at 80% load. There they get 79% of their "
            "lines instead of 97%",
            "p99 delay is 72 ms with unmux and 0.90 ms with `one-read`",
            "is 0.11 ms with unmux. It is 13 s with one read for each ready "
            "socket, and too long to measure with a greedy loop",
            "They give up most at 80% load",
        )
        self.assert_never_says("9.9 s")
        self.assert_never_says("earlier version")

    def test_no_price_is_named_where_the_busy_logs_pay_none(self) -> None:
        self.sweep(
            loaded(0.8, "one-read", 100, delivered=0.97, busy_p99_us=900),
            loaded(0.8, "timed", 100, delivered=0.99, busy_p99_us=800),
        )
        self.assert_says("| 0.10 ms, 99% |")
        self.assert_never_says("pay most")
        self.assert_never_says("can also come later")

    def test_another_kernels_figures_are_not_passed_off_as_ours(self) -> None:
        self.sweep(loaded(2, "timed", 107, delivered=0.41), kernel="0123")
        self.assert_says("measured on an earlier version of the kernel")
        self.assertNotIn("0.11 ms", self.read("README.md"))

    def test_an_unanswered_wait_can_lose_but_never_wins(self) -> None:
        self.sweep(
            run("timed", 9000, connections=1),
            run("fifo", 2000, connections=1, cut_us=1000),
            run("timed", 9000, connections=2),
            run("batched", 200, connections=2),
            run("timed", 2000, connections=3, cut_us=1000, speed=1.2),
            run("one-read", 3000, connections=3),
        )
        self.assert_says(
            "| p99 wait | 2 of 3 | never answered against 3.0 ms with "
            "`one-read` | 3 backlogs. Throughput: 120% of `one-read`'s |",
            "| 2 backlogs (`connections`) | unmux | **9.0 ms** |",
            "| 1 backlog (`connections`) | unmux | 9.0 ms |",
            "| Throughput | 0 of 3 | | |",
        )

    def test_a_loss_of_throughput_shows_what_it_bought(self) -> None:
        self.sweep(run("one-read", 92000), run("timed", 90, speed=0.8))
        self.assert_says(
            "| Throughput | 1 of 1 | 80% of `one-read`'s | 60 backlogs. "
            "p99 wait: 0.090 ms against 92 ms with `one-read` |"
        )

    def test_a_daemons_run_stands_beside_its_simulation(self) -> None:
        live: Row = {"scenario": "backlog-live", "frames_per_s": 50000}
        real = live | {"source": "dockerd"}
        simulated = live | {"source": "simulated", "rate": 5e4, "load": 0.25}
        self.write_table(
            f"{COMMITTED}/docker.csv",
            run("greedy", 11000) | real,
            run("timed", 2000) | real,
            run("greedy", 300) | simulated,
            run("timed", 40) | simulated,
        )
        self.render()
        self.assert_says(
            "| 60 live logs from dockerd | 11 ms, 50,000 | 2.0 ms, 50,000 | "
            "| 60 logs at 25% load, simulated | 0.30 ms, 50,000 | 0.040 ms,"
        )

    def test_a_load_that_breaks_the_promise_is_listed(self) -> None:
        usual: Row = {"load": 0.5, "one_read_p99_us": 9e4}
        usual |= {"one_read_lines": 1000, "bound_us": 200}
        self.write_table(
            f"{COMMITTED}/promise.csv",
            usual | {"p99_us": 80, "lines": 999, "kept": 1},
            usual | {"p99_us": 3600, "lines": 912, "kept": 0},
        )
        self.render()
        self.assert_says(
            "2 random loads on a virtual clock",
            "and held in 1.",
            "longest p99 wait was 3.6 ms with unmux, and 90 ms with",
            "the busy logs got 91.2% of the lines",
            "| 3.6 ms | 0.20 ms | 90 ms | 91.2% |",
        )

    def test_a_targets_time_is_for_this_kernel_and_default_size(self) -> None:
        usual: Row = {"engine": "afl", "target": "queue", "findings": 0}
        usual |= {"sanitizer": "address", "kernel": self.kernel()}
        usual |= {"max_size": 16 << 20, "cpu_seconds": 600, "executions": 10}
        self.write_table(
            f"{COMMITTED}/fuzz-afl.csv",
            usual,
            usual | {"sanitizer": "memory", "cpu_seconds": 180, "findings": 1},
            usual | {"max_size": 96, "executions": 5000},
            usual | {"kernel": "0123", "findings": 2},
        )
        self.render()
        self.assert_says(
            "| `queue` | 13 min | 13 min | 3 min | 20 | 1 |",
            "The 4 campaigns on record",
            "met a finding 3 times in 5,030 runs",
        )

    def test_findings_are_counted_and_their_text_stays_text(self) -> None:
        self.write_table(
            "corpus/findings/ledger.csv",
            {"cause": "check", "test": "a.c", "summary": "a | <b>"},
            {"cause": "kernel", "test": "", "summary": "c"},
            {"cause": "follower", "test": "", "summary": "d"},
        )
        self.render()
        self.assert_says(
            "3 findings from all versions: 2 in the product, and 1 in",
            "Still open: 2.",
            r"a \| \<b\>",
        )

    def test_the_weakest_module_is_named(self) -> None:
        self.write_table(
            f"{COMMITTED}/fuzz-score.csv",
            {"file": "a.c", "killed": 9999, "caught": 0, "survived": 1},
            {"file": "b.c", "killed": 1, "caught": 1, "survived": 1},
            {"file": "c.c", "generated": 9, "sampled": 1, "killed": 1},
        )
        self.render()
        self.assert_says(
            "The weakest module is `b.c`, where the fuzz inputs and tests "
            "together notice 66.6% of the mutants",
            "| `a.c` | 10,000 | 99.9% | 99.9% |",
            "a random sample",
        )

    def test_the_proof_comes_with_its_scope(self) -> None:
        self.write(f"{COMMITTED}/proof.csv", "machine,proved,goals\nx,6,7\n")
        self.write(
            f"{COMMITTED}/fuzz-coverage.csv",
            "file,lines,lines_missed\n"
            "unmux.c,30,1\nunmux_queue.c,70,2\nprograms/a.c,500,9\n",
        )
        self.render()
        self.assert_says("6 of 7 goals", "hold 70 of the kernel's 100 exec")
        self.assert_says("miss 3 of the kernel's 100 exec")

    def test_a_report_of_nothing_says_so(self) -> None:
        self.assertNotIn("warning", self.render().lower())
        self.assert_says("This was not measured.")
        self.assertNotRegex(self.text("."), r"\b(nan|inf|None)\b")

    def test_a_damaged_result_is_named_with_its_line(self) -> None:
        self.write(f"{COMMITTED}/proof.csv", "proved,goals\n1,1\n1,many\n")
        printed = self.run_command("make", "report-only", fails=True)
        self.assertIn("proof.csv:3: goals is 'many'", printed)
