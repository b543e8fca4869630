"""Seeded regression problems that are hard on floating-point arithmetic."""
import math
import random
from dataclasses import dataclass


@dataclass
class Problem:
    columns: dict  # name → values; x1, perhaps x2 and g, then y, v (row weights) and fold
    repeats: int  # how often each row stands in the file
    basis: list  # flags
    solver: str  # ols, ridge, lasso, elastic-net or prior
    strength: float  # λ
    standardize: bool
    intercept: str  # free, none or penalized
    unpenalized: bool  # the terms of x1 alone
    validation: str  # none, folds or loo
    cuts: list  # the rows at which a new shard starts

    @property
    def rows(self):
        return len(self.columns["y"])

    @property
    def inputs(self):
        return [name for name in ("x1", "x2", "g") if name in self.columns]

    def csv(self, first=0, last=None, repeats=1):
        lines = [",".join(map(str, row)) + "\n" for row in zip(*self.columns.values())]
        body = "".join(line * repeats for line in lines[first:last])
        return ",".join(self.columns) + "\n" + body

    def column_flags(self):
        return ["-y", "y", "-x", ",".join(self.inputs), *self.basis, "--no-default-na"]

    def objective_flags(self):
        flags = {"free": [], "none": ["--no-intercept"], "penalized": ["--penalize-intercept"]}
        flags = flags[self.intercept]
        if self.solver == "ols":
            return flags
        if self.solver == "prior":
            scale = 1 / math.sqrt(self.strength)
            flags += ["--prior", "gaussian", "--noise-sd", "1", "--prior-scale", repr(scale)]
        else:
            flags += ["--solver", self.solver, "--lambda", repr(self.strength)]
        flags.append("--standardize" if self.standardize else "--no-standardize")
        return flags + (["--unpenalized", "x1"] if self.unpenalized else [])


def draw_input(draws, rows):
    def each(value):
        return [value() for _ in range(rows)]

    def with_outlier(values):
        values[draws.randrange(rows)] = draws.choice([99.0, 9999.0, 999999.0, -1e9])
        return values

    shapes = [
        lambda: each(lambda: draws.gauss(0, 1)),
        lambda: each(lambda: round(draws.uniform(0, 5), 2)),
        lambda: each(lambda: math.tan(math.pi * (draws.random() - 0.5))),
        lambda: each(lambda: draws.lognormvariate(0, 3)),
        lambda: with_outlier(each(lambda: round(draws.uniform(0, 5), 2))),
        lambda: each(lambda: float(draws.randrange(1990, 2025))),
        lambda: each(lambda: float(1_700_000_000 + draws.randrange(10_000_000))),
        lambda: each(lambda: float(draws.randrange(3))),
        lambda: each(lambda: draws.gauss(0, 1e-6)),
    ]
    return draws.choice(shapes)()


def draw_basis(draws, inputs):
    count = ["--count", str(draws.randint(4, 8 if inputs == 1 else 5))]
    degree = ["--degree", str(draws.randint(2, 7 if inputs == 1 else 3))]
    return ["--basis", *draws.choice([
        ["linear"], ["linear"], ["poly", *degree], ["poly", *degree], ["poly", *degree],
        ["gaussian", *count], ["sigmoid", *count], ["spline", *count], ["rbf", *count],
        ["fourier", "--period", "7.3", "--count", "2"],
    ])]


def draw_folds(draws, rows):
    count = draws.randint(2, 5)
    return draws.choice([
        [row % count for row in range(rows)],
        [row * count // rows for row in range(rows)],
        [min(row, count - 1) for row in range(rows)],  # folds of one row, and one of all the rest
    ])


def draw_problem(seed):
    draws = random.Random(seed)
    rows = draws.choice([draws.randint(5, 12), draws.randint(20, 60), draws.randint(20, 60)])
    columns = {"x1": draw_input(draws, rows)}
    if draws.random() < 0.4:
        columns["x1"].sort()
    folds = draw_folds(draws, rows)
    if draws.random() < 0.4:
        confined = [float(fold == folds[-1]) for fold in folds]
        columns["x2"] = confined if draws.random() < 0.3 else draw_input(draws, rows)
    basis = draw_basis(draws, len(columns))
    if draws.random() < 0.3:
        rare = draws.choice("ac")
        is_rare = draws.choice([lambda row: row == 1, lambda row: folds[row] == folds[-1]])
        columns["g"] = [rare if is_rare(row) else draws.choice("bd") for row in range(rows)]

    ranks = {x: place / rows for place, x in enumerate(sorted(columns["x1"]))}
    noise, offset = draws.choice([1, 0.1, 1e-3]), draws.choice([0, 0, 1000])
    columns["y"] = [offset + math.sin(4 * ranks[x]) + draws.gauss(0, noise) for x in columns["x1"]]
    if draws.random() < 0.1:
        columns["y"][draws.randrange(rows)] = 1e5
    # rbf learns its scales with the row weights, which design does not take.
    spread = draws.choice([0] if basis[1] == "rbf" else [0, 0, 1, 5])
    columns["v"] = [draws.lognormvariate(0, spread) for _ in range(rows)]
    columns["fold"] = folds

    solver = draws.choice(["ols", "ols", "ridge", "ridge", "lasso", "elastic-net", "prior"])
    intercepts = ["free", "free", "none"] + ([] if solver == "ols" else ["penalized"])
    cuts = sorted(draws.sample(range(1, rows), draws.choice([0, 0, 0, 1, 3])))
    repeats = 60_000 // rows if draws.random() < 0.02 else 1
    may_leave_out = solver in ("ols", "ridge") and not cuts and repeats == 1
    return Problem(
        columns, repeats, basis, solver, 10 ** draws.uniform(-6, 2), draws.random() < 0.5,
        draws.choice(intercepts), solver != "ols" and basis[1] != "rbf" and draws.random() < 0.15,
        draws.choice(["none", "folds", "folds", "loo" if may_leave_out else "folds"]), cuts)
