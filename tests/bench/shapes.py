"""Awkward shapes of data, which have no rival but a limit on their cost."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from jobs import LASSO, Bench, fit
from measure import PROGRAM, Command, markdown_header, markdown_row, output_of


@dataclass(frozen=True)
class Shape:
    command: Callable[[Bench], Command]
    cpu_seconds: float = math.inf
    megabytes: float = math.inf


def fit_of(data: str, *flags: str) -> Callable[[Bench], Command]:
    return lambda bench: fit(bench.file(data), *flags)


def intervals(bench: Bench) -> Command:
    path, model = bench.file("thousand"), bench.scratch / "thousand.json"
    output_of(*fit(path, "--save-model", model))
    flags = ("--interval", "prediction", "--keep", "none")
    return (PROGRAM, "predict", model, path, *flags)


def small_files(bench: Bench) -> Command:
    header, *rows = bench.file("narrow").read_text().splitlines(True)
    paths = [bench.scratch / f"{k}.csv" for k in range(len(rows) // 20)]
    for k, path in enumerate(paths):
        path.write_text("".join([header, *rows[20 * k:20 * k + 20]]))
    return fit(*paths)


GROUP = ("--categorical", "group")
SHAPES = {
    "3,000 levels × 20,000 rows": Shape(fit_of("3000-levels", *GROUP), 1),
    "50,000 levels": Shape(fit_of("50000-levels", *GROUP), 2, 256),
    "2,000 splines × 20,000 rows": Shape(
        fit_of("short-curve", "--basis", "spline", "--count", "2000"), 2
    ),
    "intervals at 1,000 terms × 20,000 rows": Shape(intervals, 1.5),
    "ridge on 1,000 unscaled terms": Shape(
        fit_of("unscaled", "--solver", "ridge"), 6
    ),
    "the lasso on 200 × 300,000": Shape(
        fit_of("very-wide", *LASSO), megabytes=1200
    ),
    "100,000 shrunk levels × 1,000,000 rows": Shape(
        fit_of("100000-levels", "--terms", "shrink(group) + .", *GROUP), 10, 256
    ),
    "lq with q = 1.5 on 200 × 3,000": Shape(
        fit_of("small-wide", "--solver", "lq", "--q", "1.5"), 10
    ),
    "5,000 small files": Shape(small_files, 0.5),
}


def print_shapes(bench: Bench) -> bool:
    """Returns whether all are within their limits."""
    print("\n" + markdown_header("Shape", "CPU", "Memory", "Within limits"))
    all_well = True
    for name, shape in SHAPES.items():
        (cost,) = bench.time(shape.command(bench))
        well = (
            cost.cpu_seconds <= shape.cpu_seconds
            and cost.megabytes <= shape.megabytes
        )
        all_well &= well
        cells = f"{cost.cpu_seconds:.3g} s", f"{cost.megabytes:,.0f} MB"
        print(markdown_row(name, *cells, "yes" if well else "**no**"), flush=True)
    return all_well
