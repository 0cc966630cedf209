"""build/latency, run briefly. It checks every byte itself. Bounds on times are one-sided or wide,
so that a busy machine passes too."""
import csv
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

TOP = Path.cwd()
LATENCY = TOP / "build/latency"
MAKE_LATENCY = f"/usr/bin/python3 -B {TOP}/bench/latency/compare.py"
CAPTURES = TOP / "corpus/captures"
FRAME = b"\1\0\0\0\0\0\0\2a\n"


class Latency(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def latency(self, flags, status=0, program=LATENCY):
        """Keeps what was printed in `self.text`, and returns the CSV file's rows."""
        command = f"{program} --milliseconds 30 --repeats 1 --csv rows.csv {flags} 2>&1"
        done = subprocess.run(command, shell=True, cwd=self.folder, stdout=subprocess.PIPE)
        self.text = done.stdout.decode()
        self.assertEqual(done.returncode, status, self.text)
        return self.read("rows.csv") if status == 0 else []

    def read(self, name):
        return list(csv.DictReader((self.folder / name).read_text().splitlines()))

    def assert_within(self, low, cell, high):
        self.assertTrue(low <= float(cell) <= high, f"{cell} is not from {low} to {high}")

    def test_a_capture_can_be_replayed_and_a_cut_one_is_named(self):
        for name in "exec-interleaved", "logs-tty-colour", "follow-cut-payload":
            load = f"--input {CAPTURES}/d20-{name}.bin --scenario backlog,attach --connections 8"
            rows = self.latency(f"{load} --drains greedy,fair,unmux")
            self.assertEqual([row["drain"] for row in rows], ["greedy", "fair", "timed"] * 2)
        self.assertIn("is cut short", self.text)

    def test_a_scenario_has_its_own_defaults_and_any_other_name_is_a_label(self):
        scenarios = "mine,attach-mine,message,bursts,mixed,change,output"
        rows = self.latency(f"--scenario {scenarios} --drains timed-20")
        for column, cells in (
            ("connections", "64 640 640 640 64 64 50"),
            ("sink_ns", "100 100 100 1000 100 50 100"),
            ("probe_frames", "1 1 1000 1 1 1 1"),
            ("turn_us", "20 20 20 20 20 20 20"),
        ):
            self.assertEqual([row[column] for row in rows], cells.split())

    def test_a_burst_is_all_that_is_sent(self):
        [row] = self.latency("--scenario bursts --connections 1 --milliseconds 400 --drains greedy")
        self.assert_within(0, row["bytes_per_s"], 65536 / 0.4)

    def test_no_more_than_the_rate_is_sent(self):
        load = "--rate 2000 --sink-ns 5000 --connections 2"
        [row] = self.latency(f"{load} --milliseconds 400 --drains greedy")
        self.assert_within(1, row["frames_per_s"], 4000)  # with what the warm-up left undone
        self.assertEqual(row["load"], "0.01")
        self.assertIn("at 5 us a line; 2000 lines a second (1% load)", self.text)

    def test_the_busy_lines_share_and_lateness_stand_beside_the_quiet_wait(self):
        ten_loops = "--rate 10000 --sink-ns 1000000 --connections 2 --milliseconds 200"
        idle, *loaded = self.latency(f"{ten_loops} --drains idle,greedy,timed --target-us 50M")
        for row in loaded:
            self.assert_within(0, row["delivered"], 0.5)
            self.assert_within(50_000, row["busy_p99_us"], 1e9)
        self.assertEqual(idle["delivered"] + idle["busy_p99_us"], "")
        self.assertRegex(self.text, r"p99 +delivered +late")
        self.assertRegex(self.text, r"\nunmux( +[>0-9.]+){4} +[0-9.]+% +[>0-9.]+ ")
        self.assertIn("One loop cannot keep up", self.text)

    def test_with_full_sockets_a_share_is_of_the_first_loaded_strategys(self):
        _, first, timer = self.latency("--drains idle,one-read,timer --connections 2 --repeats 9")
        self.assertEqual((timer["baseline"], timer["delivered"]), ("one-read", ""))
        self.assertEqual(first["cpu_speed"], "1")
        self.assert_within(0.001, first["busy_p99_us"], 1e9)
        self.assert_within(float(timer["speed_low"]), timer["speed"], float(timer["speed_high"]))
        self.assert_within(0, timer["speed"], 0.5)
        self.assertIn("of one-read", self.text)

    def test_time_that_is_taken_from_a_core_is_measured(self):
        on_one_core = f"taskset -c {max(os.sched_getaffinity(0))} {LATENCY}"
        flags = "--connections 2 --sink-ns 100000 --milliseconds 200 --drains greedy"
        [row] = self.latency(flags, program=on_one_core)
        self.assert_within(2, row["stolen_percent"], 100)

    def test_a_message_is_timed_to_its_last_frame(self):
        [row] = self.latency("--probe-frames 100 --sink-ns 200000 --milliseconds 200 --drains idle")
        self.assert_within(5000, row["p50_us"], 1e9)  # the first alone costs 200 us

    def test_a_slow_output_holds_every_strategy_back(self):
        strategies = "one-read,batched,pool,fifo,fair,timed"
        for row in self.latency(f"--scenario output --milliseconds 200 --drains {strategies}"):
            self.assert_within(0, row["bytes_per_s"], 2e7)

    def test_a_wait_that_the_run_cut_short_is_shown_as_a_lower_bound(self):
        endless_read = "--scenario attach --connections 1 --sink-ns 10000000"
        [row] = self.latency(f"{endless_read} --probe-us 200 --drains capped")
        self.assertRegex(self.text, r"\ncapped( +>[0-9]+){4}")
        self.assertNotEqual(row["cut_us"], "0")

    def test_a_load_of_ones_own_gets_one_table_one_answer_and_a_picture(self):
        (self.folder / "build/results").mkdir(parents=True)
        load = f"--input {CAPTURES}/d20-exec-interleaved.bin --rate 50000 --sink-ns 5000"
        self.latency(load, program=MAKE_LATENCY)
        self.assertEqual(self.text.count("\nstrategy "), 1)
        self.assertEqual(self.text.count("\nAnswer"), 1)
        self.assertNotRegex(self.text, r"\b(timed|fair|1000 lines)\b")
        self.assertTrue(self.text.endswith("Picture: build/results/latency.svg\n"))
        self.assertIn("unmux", (self.folder / "build/results/latency.svg").read_text())

    def test_a_capture_that_was_saved_wrongly_is_refused(self):
        for saved, message in (
            (b"HTTP/1.1 200 OK\r\n\r\n" + FRAME, "no -i or --raw"),
            (b"a\r\n" + FRAME, "no -i or --raw"),
            (b"\xef\xbb\xbf" + FRAME, "no -i or --raw"),
            ((CAPTURES / "d20-error-404.bin").read_bytes(), "the daemon's error message"),
            (b"one\rtwo\r", "no newline"),
            (FRAME + b"\11", "unknown stream in a header at offset 10"),
        ):
            (self.folder / "saved").write_bytes(saved)
            self.latency("--input saved", status=1)
            self.assertIn(message, self.text)

    def test_bad_flags_are_named(self):
        for flags, status, message in (
            ("--connections many", 2, "--connections: takes a number"),
            ("--input ''", 2, "--input: cannot be empty"),
            ("--drains fair,unfair", 2, "no strategy is named 'unfair'"),
            ("--drains timed-0", 2, "no strategy is named 'timed-0'"),
            ("--scenario bursts --ramp", 2, "each set the load"),
            ("--rate 1000 --late-joiner 1M", 2, "each set the load"),
            ("--docker absent --containers a", 1, "absent: No such file"),
            ("--csv /dev/full", 1, "/dev/full: No space"),
            ("--help 2>&1 >/dev/full || exit 1", 1, "No space"),
        ):
            self.latency(flags, status)
            self.assertIn(message, self.text)

    def test_a_mistyped_flag_leaves_the_last_results_alone(self):
        (self.folder / "rows.csv").write_text("kept")
        self.latency("--rte 1000", 2, MAKE_LATENCY)
        self.assertEqual((self.folder / "rows.csv").read_text(), "kept")

    def test_too_few_descriptors_are_named_and_the_rest_goes_on(self):
        self.latency("", 1, f"ulimit -n 64 && {LATENCY}")
        self.assertIn("raise ulimit -n", self.text)
        flags = "--scenario attach,backlog --drains timed"
        [row] = self.latency(flags, 0, f"ulimit -n 1024 && {LATENCY}")
        self.assertEqual(row["scenario"], "backlog")
        self.assertIn("skipping attach", self.text)


unittest.main()
