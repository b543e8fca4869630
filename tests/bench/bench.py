"""Times basisfit beside its peers, and prints a Markdown table.

The status is 1 if a job fails, an answer is wrong or, at full scale, a "must"
is missed.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from growth import print_growth
from jobs import PLAIN_JOBS, Bench, Result
from measure import CommandFailed, markdown_header, markdown_row
from shapes import print_shapes
from specialists import SPECIAL_JOBS

JOBS = PLAIN_JOBS | SPECIAL_JOBS
TABLES = {"shapes": print_shapes, "growth": print_growth}
LEGEND = """\
Times are medians of whole processes; memory is the peak resident size. Under
Answers, a name stands beside the relative difference in the weights or, with
a penalty, by how much that peer's objective exceeds basisfit's at the peer's
λ. Bold marks a miss."""


def ratio(speedup: float | None) -> str:
    if speedup is None:
        return ""
    if speedup < 1:
        return f"{1 / speedup:.3g}× the time"
    return f"{speedup:,.0f}×" if speedup >= 100 else f"{speedup:.3g}×"


def marked(text: str, met: bool) -> str:
    return text if met else f"**{text}**"


def print_result(name: str, result: Result, full_scale: bool) -> bool:
    """Returns whether all is well."""
    goal = result.goal
    fast = result.speedup >= goal.must
    small = goal.megabytes is None or result.ours.megabytes <= goal.megabytes
    must = ratio(goal.must)
    if goal.megabytes is not None:
        must += f", {goal.megabytes:,.0f} MB"
    row = markdown_row(
        name,
        marked(str(result.ours), small),
        "; ".join(f"{who} {cost}" for who, cost in result.rivals.items()),
        marked(ratio(result.speedup), fast),
        " to ".join(map(ratio, result.spread)),
        must,
        ratio(goal.aim),
        ", ".join(map(str, result.checks)),
    )
    print(row, flush=True)
    right = all(check.passed for check in result.checks)
    return right and (fast and small or not full_scale)


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ["BASISFIT_CACHE"])
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    names = [*JOBS, *TABLES]
    add("jobs", nargs="*", metavar="JOB", help=f"default: {', '.join(names)}")
    add("--data", type=Path, default=cache / "data", help="where the files go")
    add("--scale", type=float, default=1, help="shrinks the files, as 0.01")
    add("--seconds", type=float, default=15, help="to repeat a command for")
    arguments = parser.parse_intermixed_args()
    if unknown := [job for job in arguments.jobs if job not in names]:
        parser.error(f"no job {unknown[0]}; there are {', '.join(names)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    all_well = True
    notes = [f"Cores: {len(os.sched_getaffinity(0))}. {LEGEND}"]
    columns = "Job basisfit Against Speed Spread Must Aim Answers"
    print(markdown_header(*columns.split()))
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            arguments.data, Path(scratch), arguments.scale, arguments.seconds
        )
        for name in arguments.jobs or JOBS:
            if name in TABLES:
                continue
            try:
                result = JOBS[name](bench)
            except CommandFailed as failure:
                print(f"{name} failed: {failure}", file=sys.stderr)
                print(markdown_row(name, "**failed**", *[""] * 6), flush=True)
                all_well = False
                continue
            all_well &= print_result(name, result, bench.scale == 1)
            notes.append(result.remark)
        for name, print_table in TABLES.items():
            if name in (arguments.jobs or TABLES):
                all_well &= print_table(bench)
    print("", *filter(None, notes), sep="\n")
    return 0 if all_well else 1


if __name__ == "__main__":
    sys.exit(main())
