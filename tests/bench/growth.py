"""Each feature at a usual size and at ten times that."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from jobs import Bench, fit
from measure import PROGRAM, Command, markdown_header, markdown_row, output_of

ROWS = 100_000
# Larger tables of levels leave the cache, which costs a little more per row.
MOST_GROWTH = 20


def keyed(rows: int) -> pl.DataFrame:
    """Keys whose levels grow with the rows: g, h and few at random, and
    shop with till nested in it."""
    random = np.random.default_rng(1)
    number = np.arange(rows)
    x = random.standard_normal((3, rows))
    g, h = (random.integers(rows // each, size=rows) for each in (10, 100))
    y = x[0] + np.sin(g) + np.cos(h) + random.standard_normal(rows)
    return pl.DataFrame({
        "x1": x[0], "x2": x[1], "x3": x[2], "t": number, "g": g, "h": h,
        "few": h // 10, "shop": number // 100, "till": number // 10, "y": y,
    })


def many_targets(rows: int) -> pl.DataFrame:
    """As many cells, in 1,000 rows. Each target has a gap."""
    random = np.random.default_rng(1)
    cells = random.standard_normal((1000, 3 + rows // 300))
    targets = np.arange(3, cells.shape[1])
    cells[targets % 1000, targets] = np.nan
    names = ["x1", "x2", "x3", *(f"z{k}" for k in targets)]
    return pl.from_numpy(cells, names)


@dataclass(frozen=True)
class Feature:
    """FOLDS in the flags grows with the rows, and MODEL is a file."""

    flags: str
    predicts: bool = False

    def command(self, bench: Bench, rows: int) -> Command:
        make = many_targets if "z*" in self.flags else keyed
        path = bench.scratch / f"{make.__name__}-{rows}.csv"
        if not path.exists():
            make(rows).write_csv(path, float_precision=6)
        words: dict[str, str | Path] = {
            "FOLDS": str(max(rows // 10_000, 2)),
            "MODEL": bench.scratch / f"growth-{rows}.json",
        }
        job = fit(path, *(words.get(word, word) for word in self.flags.split()))
        if not self.predicts:
            return job
        output_of(*job)
        return (PROGRAM, "predict", words["MODEL"], path, "--keep", "none")


X = "-x x1..x3"
LEVELS = f"{X},h --categorical h"
FEW = f"{X},few --categorical few"
FEATURES = {
    "printed levels": Feature(LEVELS),
    "printed levels, `--se hc3`": Feature(f"{LEVELS} --se hc3"),
    "printed levels, `--cv 5`": Feature(f"{LEVELS} --cv 5"),
    "fewer printed levels, `--cluster`": Feature(f"{FEW} --cluster shop"),
    "fewer printed levels, the lasso": Feature(f"{FEW} --solver lasso"),
    "fewer printed levels, `--absorb`": Feature(f"{FEW} --absorb g"),
    "the same, `--cluster`": Feature(f"{FEW} --absorb g --cluster g"),
    "two absorbed columns": Feature(f"{X} --absorb g,h --cluster g"),
    "two shrunk columns": Feature("--terms x1+shrink(g)+shrink(few)"),
    "two-way clusters": Feature(f"{X} --cluster g,h"),
    "Huber's loss": Feature(f"{X} --loss huber"),
    "a quantile": Feature(f"{X} --quantile 0.9"),
    "windows of a backtest": Feature(f"{X} --time t --cv FOLDS"),
    "groups with nested levels": Feature(
        f"{X} --by shop --absorb till --save-model MODEL"
    ),
    "groups of ten rows, saved": Feature(f"{X} --by g --save-model MODEL"),
    "`predict` from those": Feature(f"{X} --by g --save-model MODEL", True),
    "targets with gaps, `--se hc3`": Feature(f"{X} -y z* --se hc3"),
}


def print_growth(bench: Bench) -> bool:
    """Returns whether no time grows much faster than its job."""
    print("\n" + markdown_header("Feature", "Usual", "Ten times", "Growth"))
    rows = max(round(ROWS * bench.scale), 3000)
    all_well = True
    for name, feature in FEATURES.items():
        costs = bench.time(*(feature.command(bench, k * rows) for k in (1, 10)))
        growth = costs[1].cpu_seconds / costs[0].cpu_seconds
        well = growth <= MOST_GROWTH
        all_well &= well
        cells = [f"{c.cpu_seconds:.2f} s, {c.megabytes:,.0f} MB" for c in costs]
        times = f"{growth:.0f}×" if well else f"**{growth:.0f}×**"
        print(markdown_row(name, *cells, times), flush=True)
    return all_well
