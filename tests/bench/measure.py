"""Runs whole processes, and measures their time and peak memory."""

import csv
import io
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ["BASISFIT_PROGRAM"]).absolute()
MOST_RUNS = 300


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float
    output: str
    fastest: float
    slowest: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


def run_once(command: Command) -> tuple[float, str]:
    """The wall time and the standard output."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        result = subprocess.run(
            command, stdout=output, stderr=subprocess.PIPE, text=True
        )
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            raise CommandFailed(f"{spelled(command)}\n{result.stderr}")
        output.seek(0)
        return seconds, output.read()


def output_of(*command: str | Path) -> str:
    return run_once(command)[1]


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Runs:
    """The runs of one command. The first gives the memory and the output."""

    def __init__(self, command: Command) -> None:
        print(spelled(command), file=sys.stderr)
        self.command = command
        before = children_cpu()
        # A child of this process would inherit its peak; one of time's won't.
        with tempfile.NamedTemporaryFile("r") as peak:
            timed: Command = ("time", "-f%M", "-o", peak.name, *command)
            seconds, self.output = run_once(timed)
            self.megabytes = int(peak.read()) * 1024 / 1e6
        self.times = [seconds]
        self.cpu_times = [children_cpu() - before]

    def run_again(self) -> None:
        before = children_cpu()
        self.times.append(run_once(self.command)[0])
        self.cpu_times.append(children_cpu() - before)

    def summary(self) -> Measurement:
        return Measurement(
            statistics.median(self.times),
            self.megabytes,
            self.output,
            min(self.times),
            max(self.times),
            statistics.median(self.cpu_times),
        )

    def another_fits(self, budget: float) -> bool:
        spent = sum(self.times) + self.times[-1]
        return spent <= budget and len(self.times) < MOST_RUNS


def measure(commands: Sequence[Command], budget: float) -> list[Measurement]:
    """Each command's median over as many runs as fit in `budget` seconds.

    They take turns, so that a machine whose speed drifts favours none.
    """
    contenders = [Runs(command) for command in commands]
    while due := [runs for runs in contenders if runs.another_fits(budget)]:
        min(due, key=lambda runs: sum(runs.times)).run_again()
    return [runs.summary() for runs in contenders]


def spelled(command: Command) -> str:
    words = [w.name if isinstance(w, Path) else w for w in command[:20]]
    return " ".join(words)


def column(table: str, name: str) -> list[float]:
    """One column of CSV text; NaN where a cell is empty."""
    rows = csv.DictReader(io.StringIO(table))
    return [float(row[name] or "nan") for row in rows]


def markdown_row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def markdown_header(*names: str) -> str:
    return markdown_row(*names) + "\n" + "|---" * len(names) + "|"
