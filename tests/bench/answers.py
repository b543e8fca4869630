"""Checks of basisfit's answers, recomputed from the rows."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt

from measure import column
from peer import Array, terms


@dataclass(frozen=True)
class Check:
    what: str
    value: float | None
    passed: bool

    def __str__(self) -> str:
        text = self.what
        if self.value is not None:
            text += f" {self.value:.0e}" if self.value else " 0"
        return text if self.passed else f"**{text}**"


def weights_in(table: str) -> Array:
    return np.array(column(table, "weight"))


def weights_by_term(table: str) -> dict[str, float]:
    rows = csv.DictReader(io.StringIO(table))
    return {row["term"]: float(row["weight"]) for row in rows}


def agreement(
    what: str, ours: npt.ArrayLike, theirs: npt.ArrayLike, most: float = 1e-9
) -> Check:
    """The largest difference, relative to the largest value."""
    difference = np.abs(np.subtract(ours, theirs)).max() / np.abs(theirs).max()
    return Check(what, difference, difference <= most)


class Problem:
    """Weights come with the intercept first, in the terms' own units."""

    def __init__(self, path: Path, basis: str) -> None:
        self.x, self.y = terms(str(path), basis)
        self.spreads: Array = self.x.std(axis=0)

    def predictions(self, weights: Array) -> Array:
        return np.asarray(weights[0] + self.x @ weights[1:])

    def optimality(self, weights: Array, standardized: bool) -> Check:
        """Whether the weights are a minimum for some lambda and l1 ratio.

        Then the gradient is a*sign(w) + b*w where w is not 0, and at most a
        in size elsewhere.
        """
        scales = self.spreads if standardized else 1
        w = weights[1:] * scales
        gradient = (self.y - self.predictions(weights)) @ self.x / scales
        active = w != 0
        parts = np.column_stack([np.sign(w), w])
        a, b = np.linalg.lstsq(parts[active], gradient[active], rcond=None)[0]
        excess = np.where(
            active, np.abs(gradient - parts @ [a, b]), np.abs(gradient) - a
        )
        norms = len(self.y) * self.y.std() * self.spreads / scales
        worst = (excess / norms).max()
        return Check("optimality", worst, worst <= 1e-9)

    def objective(
        self, weights: Array, method: str, convention: str, strength: float
    ) -> float:
        rss = np.square(self.y - self.predictions(weights)).sum()
        if (method, convention) == ("ridge", "sklearn"):
            return float(rss + strength * np.square(weights[1:]).sum())
        w = weights[1:] * self.spreads
        if method == "lasso":
            penalty = np.abs(w).sum()
        else:
            penalty = np.square(w).sum() / (2 * self.y.std())
        return float(rss / (2 * len(self.y)) + strength * penalty)


def no_worse(what: str, ours: float, theirs: float, slack: float) -> Check:
    """The peers stop early, so their objective may be `slack` higher."""
    excess = theirs / ours - 1
    return Check(what, excess, -1e-10 <= excess <= slack)
