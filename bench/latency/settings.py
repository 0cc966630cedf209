"""build/latency's flags and scenarios. Every strategy in a comparison sees the same settings."""
import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from strategy import STRATEGIES, TURN_BYTES, TURN_FRAMES, Strategy, strategy_named

FEWEST_SAMPLES = 100  # for a p99


def filled(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("cannot be empty")
    return text


def flag(default: object, about: str, metavar: str, read: Callable[[str], object] = filled) -> Any:
    """Makes a field of Settings a flag too. Its metadata is for argparse."""
    about += f" (default {default})" if default else ""
    return field(default=default, metadata={"help": about, "metavar": metavar, "type": read})


def switch(about: str) -> Any:
    return field(default=False, metadata={"help": about, "action": "store_true"})


def number(default: int, about: str, least: int, most: int) -> Any:
    def read(text: str) -> int:
        if match := re.fullmatch("([0-9]+)([KMG]?)", text.upper()):
            value = int(match[1]) << {"": 0, "K": 10, "M": 20, "G": 30}[match[2]]
            if least <= value <= most:
                return value
        raise argparse.ArgumentTypeError(f"takes a number from {least} to {most}, not '{text}'")

    return flag(default, about, "N", read)


def strategies_named(text: str) -> list[Strategy]:
    return [strategy_named(name) for name in text.split(",")]


@dataclass(frozen=True)
class Settings:
    scenario: str = flag("backlog", "how the load arrives", "A,B")
    drains: list[Strategy] = flag((), "which strategies to run", "A,B", strategies_named)

    connections: int = number(64, "busy connections", 1, 100_000)
    workload: str = flag("logs", "what they carry: see unmux-gen --help", "NAME")
    input: str = flag("", "carry this capture instead, repeated", "FILE")
    sink_ns: int = number(100, "the sink's cost per line", 0, 10_000_000)
    rate: int = number(0, "offer N lines a second in all, not full sockets", 1, 2**30)
    ramp: bool = switch("offer from 0.5 to 1.5 times capacity")
    late_joiner: int = number(0, "one busy connection, with this much in memory", 1024, 2**34)
    consumer_rate: int = number(0, "queue output for a consumer of N bytes/s", 1024, 2**36)
    no_back_pressure: bool = switch("let that queue grow")
    docker: str = flag("", "for latency-docker: take the load from this daemon", "SOCKET")
    containers: str = flag("", "its containers, which all repeat --input's one line", "A,B")

    probe_frames: int = number(1, "frames in a quiet message, timed to its last", 1, 10_000)
    probe_us: int = number(200, "time between the quiet messages", 20, 100_000)
    budget_bytes: int = number(TURN_BYTES, "a counted turn's bytes, or 0 for no limit", 0, 2**30)
    budget_frames: int = number(TURN_FRAMES, "likewise its frames", 0, 2**30)
    budget_us: int = number(0, "repeat counted turns for this long", 0, 1_000_000)

    milliseconds: int = number(400, "length of one run", 20, 60_000)
    repeats: int = number(7, "runs of each strategy, interleaved", 1, 99)
    target_us: int = number(1000, "advise on a p99 wait within this", 1, 60_000_000)
    csv: str = flag("", "write one row per strategy", "FILE")
    timeline: str = flag("", "write wait and backlog over time", "FILE")
    append: bool = switch("add to those files")

    # Only a scenario sets these.
    about: str = "the sockets have long been full"
    warm_up: bool = True  # the loop runs for a while before the probes start
    burst_ms: int = 0
    costly_every: int = 0  # one in so many busy connections has costly lines
    changes: bool = False  # all have, in the middle half of a run

    @property
    def load(self) -> float:
        """The share of the loop that the sinks need at the set rate."""
        return self.rate * self.sink_ns / 1e9

    @property
    def title(self) -> str:
        kind = f"{self.load:.0%} load" if self.rate else self.scenario
        return f"{self.connections} logs, {kind}"

    @property
    def conflict(self) -> str:
        """Why these settings cannot be used together, or nothing."""
        loads = self.burst_ms, self.rate, self.ramp, self.late_joiner, self.docker
        if sum(map(bool, loads)) > 1:
            return "bursts, --rate, --ramp, --late-joiner and --docker each set the load"
        if self.no_back_pressure and not self.consumer_rate:
            return "--no-back-pressure needs --consumer-rate"
        if bool(self.docker) != bool(self.containers):
            return "--docker and --containers need each other"
        return ""


# A standing backlog looks the same at every moment, so its runs can be short. The others last for
# about a service's first second, or for three bursts.
COLD = Settings(warm_up=False, milliseconds=1000)
WARM = Settings(milliseconds=1000)
SCENARIOS = {
    "backlog": Settings(),
    "attach": replace(COLD, about="the loop meets every full socket at once",
                      connections=640, milliseconds=750),
    "message": Settings(about="backlog, and long quiet messages",
                        connections=640, probe_frames=1000),
    "bursts": replace(COLD, about="each gets 64 KiB at once, every 500 ms",
                      connections=640, sink_ns=1000, milliseconds=1500, burst_ms=500),
    "mixed": replace(COLD, about="attach, and every eighth costs 50 us a line", costly_every=8),
    "change": replace(WARM, about="backlog, and in its middle half a line costs 50 us",
                      sink_ns=50, changes=True),
    "output": replace(WARM, about="backlog, and all share one slow output",
                      connections=50, consumer_rate=2**20),
}

PARSER = argparse.ArgumentParser(
    "latency",
    usage="%(prog)s [OPTION]...",
    description="While one thread drains busy connections, how long does a quiet one wait?\n"
    "Numbers may end in K, M or G. A scenario may have other defaults.",
    epilog="scenarios, with their connections, sink-ns and milliseconds (text after a hyphen is a\n"
    "label, and any other name means backlog):\n"
    + "".join(f"  {name:13}{s.about} {s.connections, s.sink_ns, s.milliseconds}\n"
              for name, s in SCENARIOS.items())
    + "\nstrategies (unmux-N has turns of N us; in CSV files unmux is timed, unmux-count fair):\n"
    + "".join(f"  {strategy.label:13}{strategy.about}\n" for strategy in STRATEGIES),
    formatter_class=argparse.RawDescriptionHelpFormatter,
    argument_default=argparse.SUPPRESS,
)
for each in fields(Settings):
    if each.metadata:
        PARSER.add_argument("--" + each.name.replace("_", "-"), **each.metadata)


def settings_for(label: str, given: dict[str, Any]) -> Settings:
    scenario = SCENARIOS.get(label.split("-")[0], SCENARIOS["backlog"])
    s = replace(scenario, **given | {"scenario": label})
    if s.input:
        s = replace(s, workload="input")
    if s.late_joiner:
        s = replace(s, connections=1)
    if not s.drains:
        everyone = scenario is SCENARIOS["backlog"] and not s.rate
        s = replace(s, drains=[each for each in STRATEGIES if everyone or not each.backlog_only])
    # Costly messages come less often, so that their sinks take at most a twentieth of the loop.
    if "probe_us" not in given:
        s = replace(s, probe_us=max(s.probe_us, s.probe_frames * (s.sink_ns + 20) // 50))
    # The run is then longer, within reason, so that it still has enough of them for a p99.
    if "milliseconds" not in given:
        enough_ms = min(FEWEST_SAMPLES * s.probe_us // 1000 + 1, 2500)
        s = replace(s, milliseconds=max(s.milliseconds, enough_ms))
    return s


def parse(flags: list[str]) -> list[Settings]:
    """The settings of each scenario that was asked for. Exits after --help or a mistake."""
    given = vars(PARSER.parse_args(flags))
    return [settings_for(label, given) for label in given.get("scenario", "backlog").split(",")]
