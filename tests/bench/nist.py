"""Correct digits on NIST's certified linear regressions: nist.py FOLDER.

Each figure is the worst over a set's weights, or over their standard errors.
The peers run with their defaults.
"""

import math
import re
import sys
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np
from sklearn.linear_model import LinearRegression
from statsmodels.regression.linear_model import OLS

from measure import (
    HERE,
    PROGRAM,
    column,
    markdown_header,
    markdown_row,
    output_of,
)
from workloads import Array

CERTIFIED_DIGITS = 15
Answer = tuple[Sequence[float], Sequence[float]]  # weights, standard errors


@dataclass(frozen=True)
class Dataset:
    rows: list[list[str]]  # y first, as NIST spells them
    certified: tuple[list[Decimal], list[Decimal]]
    intercept: bool

    @property
    def inputs(self) -> list[str]:
        return [f"x{j}" for j in range(1, len(self.rows[0]))]

    @property
    def degree(self) -> int:
        return (len(self.certified[0]) - self.intercept) // len(self.inputs)

    def terms_and_target(self) -> tuple[Array, Array]:
        values = np.array(self.rows, dtype=float)
        powers = [values[:, 1:] ** k for k in range(1, self.degree + 1)]
        return np.hstack(powers), values[:, 0]

    def write(self, path: Path) -> None:
        lines = [["y", *self.inputs], *self.rows]
        path.write_text("".join(",".join(line) + "\n" for line in lines))


def read_dataset(path: Path) -> Dataset:
    text = path.read_text()
    first, last = re.findall(r"Data +\(lines (\d+) to (\d+)\)", text)[0]
    lines = text.splitlines()[int(first) - 1:int(last)]
    names, weights, errors = zip(
        *re.findall(r"^ *(B\d+) +(\S+) +(\S+) *$", text, re.MULTILINE)
    )
    certified = list(map(Decimal, weights)), list(map(Decimal, errors))
    return Dataset([line.split() for line in lines], certified, "B0" in names)


def answer_in(table: str) -> Answer:
    return column(table, "weight"), column(table, "std_error")


def basisfit(data: Dataset, file: Path) -> Answer:
    flags = [] if data.intercept else ["--no-intercept"]
    if data.degree > 1:
        flags += ["--basis", "poly", "--degree", str(data.degree)]
    return answer_in(output_of(PROGRAM, "fit", file, *flags))


def r_lm(data: Dataset, file: Path) -> Answer:
    terms = [
        f"I({x}^{k})" for k in range(1, data.degree + 1) for x in data.inputs
    ]
    formula = f"y ~ {int(data.intercept)} + " + " + ".join(terms)
    return answer_in(output_of("Rscript", HERE / "nist.R", file, formula))


def statsmodels(data: Dataset, _: Path) -> Answer:
    x, y = data.terms_and_target()
    fit = OLS(y, np.c_[np.ones(len(y)), x] if data.intercept else x).fit()
    return fit.params, fit.bse


def scikit_learn(data: Dataset, _: Path) -> Answer:
    model = LinearRegression(fit_intercept=data.intercept)
    model.fit(*data.terms_and_target())
    return [model.intercept_] * data.intercept + list(model.coef_), []


def correct_digits(value: float, certified: Decimal) -> float:
    """The log relative error; the absolute one where the truth is 0."""
    if not math.isfinite(value):
        return 0
    error = abs(Decimal(value) - certified) / (abs(certified) or 1)
    return min(max(0, float(-error.log10())), CERTIFIED_DIGITS)


def scores(answer: Answer, data: Dataset) -> list[float]:
    return [
        min(correct_digits(*pair) for pair in zip(found, truth, strict=True))
        for found, truth in zip(answer, data.certified)
        if len(found) > 0
    ]


def cell(digits: Iterable[float]) -> str:
    return " / ".join(f"{math.floor(10 * d) / 10:.1f}" for d in digits)


def main() -> None:
    files = sorted(Path(sys.argv[1]).glob("*.dat"))
    if not files:
        sys.exit(f"no .dat files in {sys.argv[1]}")
    warnings.simplefilter("ignore")
    tools = {
        "basisfit": basisfit,
        "R `lm`": r_lm,
        "statsmodels": statsmodels,
        "scikit-learn": scikit_learn,
    }
    print(markdown_header("Weights / standard errors", *tools))
    table = []
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "data.csv")
        for path in files:
            data = read_dataset(path)
            data.write(file)
            table.append([scores(t(data, file), data) for t in tools.values()])
            print(markdown_row(path.stem, *map(cell, table[-1])), flush=True)
    worst = (cell(np.min(tool, axis=0)) for tool in zip(*table))
    print(markdown_row("**worst**", *worst))


if __name__ == "__main__":
    main()
