"""The latency benchmark's advice and summary, on figures that are given here and not measured."""
import unittest

from advice import advise
from compare import summary
from figures import Row
from settings import parse

FINE = dict(p99_us=90, busy_p99_us=90, cut_us=0, busy_cut_us=0, samples=2000, delivered=1, speed=1,
            cpu_percent=100, stolen_percent=0)
SLOW = dict(p99_us=45_000)
GREEDY, ONE_READ, UNMUX = "A greedy loop will do", "Make one read", "unmux_queue_turn_for()"


def measured(rate, everyone={}, **changes):
    """At 5 us a line, every strategy is prompt and delivers everything, but for the changes."""
    [settings] = parse(f"--rate {rate} --sink-ns 5000 --drains idle,greedy,one-read,unmux".split())
    rows = {}
    for strategy in settings.drains:
        figures = FINE | everyone | changes.get(strategy.label.replace("-", "_"), {})
        rows[strategy.label] = Row(strategy, settings.drains[1], settings, figures, [])
    return rows


class Answers(unittest.TestCase):
    def assert_advice(self, rows, *phrases):
        """It has the phrases, and advises no strategy that they do not."""
        text = advise(list(rows.values()))
        for phrase in {*phrases, GREEDY, ONE_READ, UNMUX}:
            self.assertEqual(phrase in text, phrase in phrases, f"{phrase}: {text}")
        self.assertNotRegex(text, "a second|backlog", "a load that was not measured")

    def test_a_greedy_loop_will_do_when_it_is_prompt_even_through_noise(self):
        self.assert_advice(measured(48_000), GREEDY)
        self.assert_advice(measured(48_000, dict(stolen_percent=30)), GREEDY)

    def test_the_simplest_strategy_that_will_do_is_the_only_one_named(self):
        self.assert_advice(measured(150_000, greedy=SLOW), ONE_READ)
        self.assert_advice(measured(150_000, greedy=SLOW, one_read=SLOW), UNMUX)

    def test_a_busy_machine_is_too_noisy_to_judge_a_light_load(self):
        busy = dict(stolen_percent=60, delivered=0.7)
        self.assert_advice(measured(48_000, busy), "too noisy to judge")
        self.assert_advice(measured(48_000, busy, unmux=dict(delivered=1)), "too noisy to judge")
        self.assert_advice(measured(48_000, idle=SLOW, greedy=SLOW), "too noisy to judge")

    def test_a_load_that_needs_more_than_a_loop_is_too_much_on_any_machine(self):
        rows = measured(400_000, dict(stolen_percent=60))
        self.assert_advice(rows, "One loop cannot keep up: these lines need 200%")

    def test_a_short_quiet_wait_is_shown_with_what_the_busy_lines_lost(self):
        behind = dict(delivered=127 / 160, busy_p99_us=300_000, busy_cut_us=250_000)
        rows = measured(160_000, greedy=SLOW, one_read=SLOW, unmux=behind)
        costs = (
            "greedy a quiet message's p99 is 45 ms, and the busy logs get 100.0% of the offered",
            "unmux a quiet message's p99 is 0.09 ms, and the busy logs get 79.4% of the offered",
            "over 300 ms late",
        )
        self.assert_advice(rows, "No strategy both meets the target and keeps up", UNMUX, *costs)
        for cost in costs:
            self.assertIn(cost, " ".join(summary(rows.values(), [("greedy", rows)]).split()))

    def test_a_noisy_tour_has_no_summary(self):
        rows = measured(150_000, dict(stolen_percent=40))
        text = summary(rows.values(), [("greedy", rows)])
        self.assertRegex(text, r"^This machine is too noisy to judge: .* 40% .* again\.$")

    def test_a_wait_that_the_run_cut_short_meets_no_target(self):
        self.assert_advice(measured(48_000, greedy=dict(cut_us=90)), ONE_READ, "over 0.09 ms")

    def test_a_p99_of_two_samples_is_no_ground_for_advice(self):
        self.assert_advice(measured(48_000, dict(samples=2)), "too few quiet messages to judge")

    def test_a_loop_is_blamed_for_falling_behind_only_if_it_was_busy(self):
        behind = dict(delivered=0.9)
        self.assert_advice(measured(190_000, behind, greedy=SLOW), "cannot keep up", ONE_READ)
        idling = behind | dict(cpu_percent=40)
        self.assert_advice(measured(190_000, idling), "its sender did not reach this rate")


unittest.main()
