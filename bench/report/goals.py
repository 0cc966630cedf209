"""The make goals whose results the report shows."""

from dataclasses import dataclass
from pathlib import Path

NEW = Path("build/results")
COMMITTED = Path("bench/report/results")


@dataclass(frozen=True)
class Goal:
    name: str
    files: tuple[str, ...]
    # What machine.sh should describe: bench, daemon or fuzz.
    kind: str = "bench"

    @property
    def description(self) -> str:
        """The file that says where the goal ran, and that it finished."""
        return Path(self.files[0]).stem + "-machine.csv"

    def has_verdict(self) -> bool:
        """A bug that survives fails its goal, and is a result like any other."""
        return self.kind == "fuzz" and all((NEW / name).exists() for name in self.files)

    def find_description(self, folder: Path) -> Path | None:
        """Up to release 1.2.0, several goals shared one description."""
        shared = {"bench": "machine.csv", "fuzz": "fuzz-machine.csv"}
        for name in self.description, shared.get(self.kind):
            if name and (folder / name).exists():
                return folder / name
        return None


GOALS = (
    Goal("latency", ("latency.csv",)),
    Goal("latency-sweep", ("sweep.csv", "snowball.csv")),
    Goal("latency-targets", ("targets.csv",)),
    Goal("bench-promise", ("promise.csv",)),
    Goal("bench", ("throughput.json",)),
    Goal("bench-peers", ("peers.csv", "behaviour.csv", "conform.csv")),
    Goal("bench-node", ("node.csv",)),
    Goal("latency-docker", ("docker.csv",), "daemon"),
    Goal("bench-recipe", ("recipe.csv",), "daemon"),
    Goal("fuzz-coverage", ("fuzz-coverage.csv",), "fuzz"),
    Goal("fuzz-mutants", ("fuzz-mutants.csv", "fuzz-score.csv"), "fuzz"),
    Goal("prove", ("proof.csv",), "fuzz"),
)

# A campaign's rows are added to the committed ones, and replace none.
CAMPAIGNS = {"fuzz": "fuzz-libfuzzer.csv", "fuzz-afl": "fuzz-afl.csv"}
CAMPAIGN_DESCRIPTION = "fuzz-machine.csv"
