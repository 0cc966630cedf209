"""A decoder's verdict on one kind of input, as a line of text and as a row of the --csv table."""
from dataclasses import dataclass

from judge import Trial

COLUMNS = "kind,verdict,fault,inputs,bytes,cuts,stdout,status,peak_mib,severity,sent".split(",")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


@dataclass
class Verdict:
    kind: str
    required: bool
    inputs: int  # tried before any shrinking
    trial: Trial  # the worst failure, or else the last run

    def word(self) -> str:
        if not self.trial.fault:
            return "pass"
        return "FAIL" if self.required else "lacks"

    def detail(self) -> str:
        if not self.trial.fault:
            return counted(self.inputs, "input")
        if not self.required:
            return f"optional; --kinds {self.kind} requires it"
        return f"{self.trial.severity().name:7} {self.trial.fault} on {self.trial.origin().text}"

    def row(self) -> dict[str, object]:
        trial = self.trial
        row: dict[str, object] = {
            "kind": self.kind,
            "verdict": self.word(),
            "fault": trial.fault,
            "inputs": self.inputs,
            "bytes": len(trial.input.wire),
            "cuts": len(trial.input.cuts),
            "stdout": trial.stdout.extent(),
            "status": trial.run.status,
            "peak_mib": trial.run.peak >> 20,
        }
        if self.word() == "FAIL":
            row["severity"] = trial.severity().name
            row["sent"] = trial.origin().sent.name
        return row
