"""What the pages say follows from the results."""

from report_tree import COMMITTED, ReportTest

CODE_ID = "sh fuzz/campaign/kernel-id.sh"


def run(drain, wait_us, **columns):
    usual = {"scenario": "connections", "drain": drain, "connections": 60}
    usual |= {"sink_ns": 100, "baseline": "one-read", "speed": 1, "cut_us": 0}
    return usual | dict.fromkeys(("p50_us", "p99_us", "max_us"), wait_us) | columns


def loaded(load, drain, wait_us, **columns):
    return run(drain, wait_us, sink_ns=5000, scenario="rate", rate=2e5 * load, load=load) | columns


class Figures(ReportTest):
    def setUp(self):
        super().setUp()
        self.shell(f"rm {COMMITTED}/*")

    def publish(self, name, *rows, kernel=None):
        kernel = kernel or self.shell(CODE_ID)
        self.write(f"{COMMITTED}/{name}-machine.csv", f"name,value\nkernel,{kernel}\n")
        self.write_table(f"{COMMITTED}/{name}.csv", *rows)
        self.render()

    def test_each_wait_stands_beside_the_share_delivered(self):
        self.publish(
            "sweep",
            loaded(0.8, "one-read", 38700, delivered=0.97, busy_p99_us=900),
            loaded(0.8, "timed", 2349, delivered=0.79, busy_p99_us=72000),
            loaded(2, "greedy", 9876e3, delivered=0.47, cut_us=5e5),
            loaded(2, "one-read", 13.1e6, delivered=0.45),
            loaded(2, "timed", 107, delivered=0.41),
        )
        self.assert_says(
            "| 200% | never answered, 47% | 13 s, 45% |",
            "| 0.11 ms, 41% |",
            "pay most for unmux at 80% load. There they get 79% of their lines instead of 97%",
            "with unmux it is 72 ms against 0.90 ms with `one-read`",
        )
        self.assertIn(
            "| 39 ms, 97% | 2.3 ms, 79% |\n"
            "| 200% | never answered, 47% | 13 s, 45% | 0.11 ms, 41% |",
            self.read("README.md"),
        )
        self.assert_never_says("9.9 s", "earlier version")

    def test_a_large_cost_has_no_exponent(self):
        self.publish("sweep", loaded(2, "timed", 107, sink_ns=1e6))
        self.assert_says("spends 1,000 µs on each line")

    def test_a_long_wait_is_not_plotted_as_never_answered(self):
        def plot(**columns):
            self.publish("sweep", loaded(2, "timed", 13e6, delivered=0.4, **columns))
            return self.read("docs/plots/cliff.svg")

        self.assertNotEqual(plot(), plot(cut_us=13e6))

    def test_any_gnuplot_script_becomes_a_picture_or_fails(self):
        self.write("bench/report/plots/mine.gp", "plot sin(x)\n")
        self.render()
        self.assertIn("</svg>", self.read("docs/plots/mine.svg"))

        self.write("bench/report/plots/mine.gp", "plot nonsense(x)\n")
        self.assertIn("undefined function", self.shell("make report-only", fails=True))

    def test_no_price_is_named_where_the_busy_logs_pay_none(self):
        self.publish(
            "sweep",
            loaded(0.8, "one-read", 100, delivered=0.97, busy_p99_us=900),
            loaded(0.8, "timed", 100, delivered=0.99, busy_p99_us=800),
        )
        self.assert_says("| 0.10 ms, 99% |")
        self.assert_never_says("pay most", "can also come later")

    def test_another_kernels_figures_are_not_passed_off_as_ours(self):
        self.publish("sweep", loaded(2, "timed", 107, delivered=0.41), kernel="0123")
        self.assert_says("`make latency-sweep` were measured on an earlier version of the kernel")
        self.assertNotIn("0.11 ms", self.read("README.md"))

    def test_a_loss_shows_what_it_bought_and_an_unanswered_wait_never_wins(self):
        self.publish(
            "sweep",
            run("timed", 9000, connections=1),
            run("fifo", 2000, connections=1, cut_us=1000),
            run("timed", 9000, connections=2, speed=0.8),
            run("batched", 200, connections=2),
            run("timed", 2000, connections=3, cut_us=1000, speed=1.2),
            run("one-read", 3000, connections=3),
        )
        self.assert_says(
            "| p99 wait | 2 of 3 | never answered; 3.0 ms with `one-read` | "
            "3 backlogs. Throughput: 120% of `one-read`'s |",
            "| Throughput | 1 of 3 | 80% of `batched`'s | 2 backlogs. p99 wait: 9.0 ms against",
            "| 2 backlogs (`connections`) | **9.0 ms against 0.20 ms with `batched`** |",
            "| 1 backlog (`connections`) | 9.0 ms, where `fifo` never answered |",
        )

    def test_a_daemons_run_stands_beside_its_simulation(self):
        real = {"scenario": "backlog-live", "frames_per_s": 50000, "source": "dockerd"}
        simulated = real | {"source": "simulated", "rate": 5e4, "load": 0.25}
        self.publish("docker", run("greedy", 11000) | real, run("timed", 40) | simulated)
        self.assert_says(
            "| 60 live logs from dockerd | 11 ms, 50,000 | not measured,",
            "| 60 logs at 25% load, simulated | not measured, not measured | 0.040 ms, 50,000 |",
        )

    def test_a_load_that_breaks_the_promise_is_counted(self):
        usual = {"load": 0.5, "one_read_p99_us": 9e4, "one_read_lines": 1000}
        kept = usual | {"p99_us": 80, "lines": 999, "kept": 1}
        broken = usual | {"p99_us": 3600, "lines": 912, "kept": 0}
        self.publish("promise", kept, broken)
        self.assert_says("2 random loads", "held in 1.", "3.6 ms with unmux, and 90 ms", "91.2%")

    def test_a_targets_time_is_for_its_present_code_and_the_default_size(self):
        usual = {"engine": "afl", "target": "queue", "findings": 0, "kernel": self.shell(CODE_ID)}
        usual |= {"max_size": 16 << 20, "cpu_seconds": 600, "executions": 10}
        self.publish(
            "fuzz-afl",
            usual,
            usual | {"sanitizer": "memory", "cpu_seconds": 180, "findings": 1},
            usual | {"max_size": 96, "executions": 5000},
            usual | {"kernel": "0123", "findings": 2},
            usual | {"target": "stray"},
            usual | {"target": "stray", "code": self.shell(f"{CODE_ID} stray")},
        )
        self.assert_says("| `queue` | 13 min | 13 min | 3.0 min | 20 | 1 | | `stray` | 10 min |")
        self.assert_says("The 6 campaigns on record", "tried 5,050 inputs and had 3 findings")

        self.shell("echo 'int changed;' >>programs/filter/stray.c")
        self.render()
        self.assert_never_says("`stray` |")

    def test_findings_are_counted_by_cause(self):
        self.write("corpus/findings/ledger.csv", "cause,test\ncheck,a.c\nkernel,\nfollower,\n")
        self.render()
        self.assert_says("3 findings from all versions: 2 in the product, and 1 in", "open: 2.")

    def test_the_weakest_module_is_named(self):
        usual = {"generated": 9, "sampled": 3, "killed": 1, "caught": 1, "survived": 1}
        self.publish("fuzz-score", usual | {"file": "a.c", "killed": 9998}, usual | {"file": "b.c"})
        self.assert_says(
            "lowest score is that of `b.c`, where the fuzz inputs and tests together notice 66.6%",
            "| `a.c` | 10,000 | 99.9% | 99.9% |",
            "a random sample",
        )

    def test_the_proof_comes_with_its_scope(self):
        coverage = "file,lines,lines_missed\nunmux.c,30,1\nunmux_queue.c,70,2\nprograms/a.c,500,9\n"
        self.write(f"{COMMITTED}/fuzz-coverage.csv", coverage)
        self.publish("proof", {"machine": "x", "proved": 6, "goals": 7})
        self.assert_says("6 of 7 goals", "hold 70 of the kernel's 100", "reach 97 of those 100")

    def test_a_report_of_nothing_says_so(self):
        self.assertNotIn("warning", self.render().lower())
        self.assert_says("This was not measured.")
        self.assertNotRegex(self.text(), r"\b(nan|inf|None)\b")

    def test_a_damaged_result_is_named_with_its_line(self):
        self.write(f"{COMMITTED}/proof.csv", "proved,goals\n1,1\n1,many\n")
        self.assertIn("proof.csv:3: goals is 'many'", self.shell("make report-only", fails=True))
