"""The test error of --basis auto beside gradient boosting's: quality.py [CSV...]

Each file needs a target y, and no gaps. Without files, public sets are used.
The error is the RMSE or, for a target of text, the root of the mean deviance.
The status is 1 if the geometric mean of the ratios is above 1.04.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.metrics import log_loss

from measure import (
    HERE,
    PROGRAM,
    markdown_header,
    markdown_row,
    output_of,
    run_once,
)

FOLDS = 5


def compare(path: Path, scratch: Path) -> tuple[float, float]:
    """The ratio of the errors over all folds, and the longest fit in seconds."""
    table = pl.read_csv(path, infer_schema_length=None)
    inputs = table.drop("y")
    is_text = [kind == pl.String for kind in inputs.dtypes]
    x = inputs.with_columns(pl.col(pl.String).rank("dense")).to_numpy()
    y = table["y"].to_numpy()
    folds = np.random.default_rng(0).permutation(len(y)) % FOLDS
    train, test = scratch / "train.txt", scratch / "test.txt"
    ours = theirs = longest = 0.0
    for fold in range(FOLDS):
        held = folds == fold
        table.filter(~held).write_csv(train)
        table.filter(held).write_csv(test)
        flags = ("--basis", "auto", "--print", "stats", "--test", test)
        seconds, stats = run_once((PROGRAM, "fit", train, *flags))
        longest = max(longest, seconds)
        if table["y"].dtype == pl.String:
            ours += float(stats.split("\ntest_loss,")[1].split()[0])
            votes = HistGradientBoostingClassifier(
                categorical_features=is_text, early_stopping=True, random_state=0
            ).fit(x[~held], y[~held])
            theirs += 2 * log_loss(y[held], votes.predict_proba(x[held]))
            continue
        ours += float(stats.split("\ntest_mse,")[1].split()[0])
        trees = HistGradientBoostingRegressor(
            categorical_features=is_text, random_state=0
        ).fit(x[~held], y[~held])
        theirs += np.square(trees.predict(x[held]) - y[held]).mean()
    return (ours / theirs) ** 0.5, longest


def main() -> int:
    print(markdown_header("Set", "Error over boosting's", "Longest fit"))
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(name) for name in sys.argv[1:]]
        if not paths:
            output_of("Rscript", HERE / "real_sets.R", scratch)
            paths = sorted(Path(scratch).glob("*.csv"))
        for path in paths:
            ratio, seconds = compare(path, Path(scratch))
            ratios.append(ratio)
            print(markdown_row(path.stem, f"{ratio:.3f}", f"{seconds:.1f} s"))
    mean = statistics.geometric_mean(ratios)
    print(markdown_row("geometric mean", f"{mean:.3f}", ""))
    return 0 if mean <= 1.04 else 1


if __name__ == "__main__":
    sys.exit(main())
