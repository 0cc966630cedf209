"""`make latency-sweep`: varies one thing at a time. The arguments go to every run, and replace
any flag but the one that is swept."""
import sys

from advice import noise_warning
from results import BRIEF, Results
from table import LEGEND

RIVALS = "--drains one-read,batched,fifo,timed"
RATES = (20_000, 50_000, 100_000, 130_000, 160_000, 180_000, 200_000, 400_000)

# In a brief run, filling the sockets would take longer than the runs.
MANY, MOST = (100, 200) if BRIEF else (640, 9000)


def main() -> None:
    timeline = "build/results/snowball.csv"
    results = Results(sys.argv[1:], "build/results/sweep.csv", timeline)
    measure = results.measure
    print(LEGEND)

    steady = "--connections 60 --sink-ns 5000 --milliseconds 300"
    everyone = "--drains greedy,capped,one-read,batched,fifo,timed"
    for rate in RATES:
        measure("rate", f"{steady} {everyone}", f"--rate {rate}")

    # A machine's speed drifts within a second, so a close ratio needs many short pairs of runs.
    measure("speed-1", "--drains greedy,timed --milliseconds 50 --repeats 45")
    turns = "--drains greedy,timed-10,timed-25,timed-50,timed-250,timed-1000"
    measure("turn", f"{turns} --milliseconds 50 --repeats 11")

    measure("connections", f"{RIVALS} --milliseconds 200", "--connections 8")
    crowd = f"--connections {MOST}"
    measure("attach-connections", "--drains one-read,fifo,timed", crowd)
    measure("bursts-connections", "--drains one-read,timed --milliseconds 1000", crowd)
    for lines in (40, 10_000):
        beside = f"--connections {MANY} --drains one-read,timed"
        measure("message-frames", beside, f"--probe-frames {lines}")

    measure("bursts", f"{RIVALS} --milliseconds 1000")
    for scenario in ("mixed", "change", "output"):
        measure(scenario, f"{RIVALS} --milliseconds 600")
    for cost in (0, 10_000):
        measure("attach-sink", f"{RIVALS} --connections 64 --milliseconds 300", f"--sink-ns {cost}")
    if not any(flag.startswith("--input") for flag in sys.argv):
        for workload in ("tiny", "bulk", "huge", "tty"):
            measure("workload", f"{RIVALS} --milliseconds 200", f"--workload {workload}")

    measure("late-joiner", "--drains greedy,timed", "--late-joiner 100M")
    ramp = f"--timeline {timeline} --drains greedy,one-read,timed --milliseconds 1000 --repeats 1"
    measure("snowball", ramp, "--ramp")
    slow_output = "--consumer-rate 20M --drains timed --repeats 1"
    measure("back-pressure", slow_output)
    measure("no-back-pressure", f"{slow_output} --no-back-pressure")
    print(f"\n{noise_warning(results.rows)}\nWrote {results.path} and {timeline}")


main()
