"""Runs the strategies side by side on one load."""
import os
import resource
import subprocess
import sys
from dataclasses import replace

from figures import Row, Run, medians, summarise
from settings import Settings
from strategy import RUNNER, Strategy, strategy_named

# For the quiet connections, the request's, libuv's own and the standard three.
OTHER_DESCRIPTORS = 232


def raise_descriptor_limit(settings: Settings) -> str:
    """Returns what is wrong if the load cannot have enough."""
    needed = 2 * settings.connections + OTHER_DESCRIPTORS
    usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if needed > most:
        return (
            f"{settings.connections} connections need {needed} descriptors, and the limit is "
            f"{most}: raise ulimit -n, or lower --connections"
        )
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, needed), most))
    return ""


def run_each(strategies: list[Strategy], settings: Settings) -> list[Run]:
    """This process sleeps during the runs, and reads their output only after the last."""
    environment = dict(os.environ)
    for name, value in vars(settings).items():
        environment[name] = str(int(value) if isinstance(value, bool) else value)
    command = [str(RUNNER)]
    for strategy in strategies:
        command += strategy.name, str(strategy.turn_ns)
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.returncode)
    return [Run(text, settings) for text in done.stdout.strip().split("\n\n")]


def with_rate_to_offer(settings: Settings) -> Settings:
    """A ramp is centred on the most that the loop can take."""
    if not settings.ramp:
        return settings
    [trial] = run_each([strategy_named("capped")], replace(settings, ramp=False))
    return replace(settings, rate=max(1, round(trial.figures["lines_per_s"])))


def measure(settings: Settings) -> list[Row]:
    strategies = settings.drains
    # Interleaved, forwards and then backwards, so that neither noise nor drift falls on one.
    order: list[int] = []
    for repeat in range(settings.repeats):
        order += sorted(range(len(strategies)), reverse=repeat % 2 == 1)
    in_order = run_each([strategies[index] for index in order], with_rate_to_offer(settings))
    runs: list[list[Run]] = [[] for _ in strategies]
    for index, run in zip(order, in_order):
        runs[index].append(run)

    baseline = next((each for each in strategies if not each.unloaded), strategies[-1])
    baseline_figures = [run.figures for run in runs[strategies.index(baseline)]]
    rows = []
    for strategy, own in zip(strategies, runs):
        figures = summarise([run.figures for run in own], baseline_figures)
        timelines = [run.timeline() for run in own if settings.timeline]
        timeline = [medians(list(slices)) for slices in zip(*timelines)]
        rows.append(Row(strategy, baseline, settings, figures, timeline))
    return rows
