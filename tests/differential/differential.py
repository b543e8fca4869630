#!/usr/bin/env python3
"""Compares basisfit with exact answers on seeded problems: differential.py PROGRAM COUNT [FIRST].

Each result must be right to 1e-6, or come with a warning about that very result.
"""
import csv
import io
import re
import subprocess
import sys
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

from expected import Expected
from oracle import dot
from problems import draw_problem
from terms import first_wrong_term

TOLERANCE = Decimal("1e-6")
# Nearly constant terms, standardized without a free intercept: rare, so they always run.
RARE_SEEDS = [2094, 2159, 2687]
ADMITS_ROUNDING = re.compile("rounding error|optimality conditions|may be inaccurate")


class Refused(Exception):
    pass


class Run:
    """All that the program says about one problem."""

    def __init__(self, program, problem, folder):
        self.program, self.folder, self.messages = program, folder, ""
        (folder / "all.csv").write_text(problem.csv(repeats=problem.repeats))
        (folder / "once.csv").write_text(problem.csv())
        columns = problem.column_flags()
        no_intercept = ["--no-intercept"] if problem.intercept == "none" else []
        design = self.table("design", "all.csv", *columns, *no_intercept)
        self.design = {name: cells[::problem.repeats] for name, cells in design.items()}

        rows = ["--row-weights", "v"]
        if problem.validation == "folds":
            rows += ["--fold-column", "fold"]
        data = self.summaries(problem, rows) if problem.cuts else ["all.csv", *columns, *rows]
        validation = {"none": [], "loo": ["--select", "loo"], "folds": ["--select", "cv"]}
        self.messages = ""
        self.weights = self.table("fit", *data, *problem.objective_flags(),
                                  *validation[problem.validation], "--save-model", "m.json",
                                  "--save-stats", "stats.csv")
        self.statistics = dict(csv.reader(io.StringIO((folder / "stats.csv").read_text())))
        has_interval = any(self.weights.get("std_error", []))
        self.predictions = self.table("predict", "m.json", "once.csv",
                                      *(["--interval", "confidence"] if has_interval else []))

    def table(self, *words):
        ran = subprocess.run([self.program, *words], cwd=self.folder, capture_output=True,
                             text=True, timeout=120)
        if ran.returncode == 1 and "internal error" not in ran.stderr:
            raise Refused(ran.stderr)
        assert ran.returncode == 0, f"{words}: {ran.stderr}"
        self.messages += ran.stderr
        return {name: cells for name, *cells in zip(*csv.reader(io.StringIO(ran.stdout)))}

    def summaries(self, problem, row_flags):
        columns = problem.column_flags()
        if "g" in problem.columns or problem.basis[1] not in ("linear", "poly", "fourier"):
            self.table("fit", "all.csv", *columns, "--save-model", "like.json")
            columns = ["--like", "like.json"]
        names = []
        for first, last in zip([0, *problem.cuts], [*problem.cuts, None]):
            (self.folder / "part.csv").write_text(problem.csv(first, last, problem.repeats))
            names.append(f"{first}.sum")
            self.table("summarize", "part.csv", *columns, *row_flags, "-o", names[-1])
        self.table("merge", *names[:2], "-o", "merged.sum")
        return ["merged.sum", *names[2:]]


def errors(run, expected):
    """Yields what is compared, and its error relative to the scale that matters for it."""
    def off(printed, exact, floor=0):
        scale = max(abs(exact), floor)
        gap = abs(Decimal(printed) - exact)
        return gap / scale if scale > 0 else gap

    fit, products = expected.fit, expected.products
    total = products[0][0]
    sizes = [products[j][j].sqrt() for j in range(len(products))]
    sd = (products[-1][-1] / total - (products[0][-1] / total) ** 2).sqrt()
    # Residuals below a millionth of the target cannot have six digits of their own.
    least_squares = (TOLERANCE * sizes[-1]) ** 2
    yield "rss", off(run.statistics["rss"], expected.rss, least_squares)
    yield "objective", off(run.statistics["objective"], expected.rss + fit.penalty, least_squares)
    if expected.validation_mse is not None:
        name = "cv_mse" if "cv_mse" in run.statistics else "loo_mse"
        yield name, off(run.statistics[name], expected.validation_mse, least_squares / total)
    # A row of less than the mean weight counts for less, here as in the fit.
    for printed, row, v in zip(run.predictions["prediction"], expected.rows, expected.row_weights):
        share = min(1, v * len(expected.rows) / total)
        yield "prediction", off(printed, dot(fit.weights, row), sd / Decimal(share).sqrt())

    largest = max(sizes[-1], *(abs(w) * size for w, size in zip(fit.weights, sizes)))
    terms = [expected.names.index(name) for name in run.weights["term"]]
    for j, printed in zip(terms, run.weights["weight"]):
        if fit.is_unique and sizes[j] > 0:
            yield "weight", off(printed, fit.weights[j], largest / sizes[j])

    variance = expected.noise_variance()
    if variance is None or expected.rss < least_squares and expected.problem.solver == "ols":
        return
    for j, printed in zip(terms, run.weights["std_error"]):
        if j in fit.covariance and printed:
            yield "std_error", off(printed, (variance * fit.covariance[j][j]).sqrt())
    if "upper" in run.predictions and expected.problem.solver == "prior":
        for upper, row in zip(run.predictions["upper"], expected.rows):
            half = Decimal("1.959963984540054") * expected.leverage(row).sqrt()
            if upper:
                yield "interval", off(upper, dot(fit.weights, row) + half, max(sd, half))


def admitted(run, expected):
    """Which results a warning doubts: "validation", "uncertainty" or "all"."""
    exactly_dependent = {expected.names[j] for j in expected.dropped}
    doubted = set()
    for line in run.messages.splitlines():
        terms = re.search(r'term (".*?") gets weight 0|gets? (?:weight )?0\D*?: (".*)', line)
        named = set(re.findall('"(.*?)"', terms[1] or terms[2])) if terms else set()
        if "warning" in line and (ADMITS_ROUNDING.search(line) or named - exactly_dependent):
            doubted.add(subject_of(line))
    return doubted


def subject_of(text):
    if re.search("cv_mse|loo_mse|is held out|is left out", text):
        return "validation"
    return "uncertainty" if re.search("std_error|interval", text) else "all"


def verdict(program, seed):
    problem = draw_problem(seed)
    with tempfile.TemporaryDirectory() as folder:
        try:
            run = Run(program, problem, Path(folder))
        except Refused as refusal:
            print(f"seed {seed}: {refusal}", end="")
            return "refused"
    if wrong := first_wrong_term(run.design, problem):
        print(f"seed {seed}: the term {wrong} is not as defined")
        return "silently wrong"
    expected = Expected(problem, run.design)
    doubted = admitted(run, expected)
    off = [(error, what) for what, error in errors(run, expected) if error > TOLERANCE]
    if not off:
        return "right, with a warning" if doubted else "right"
    unexcused = [(error, what) for error, what in off if not doubted & {"all", subject_of(what)}]
    if not unexcused:
        return "off, with a warning"
    error, what = max(unexcused)
    flags = " ".join(problem.basis + problem.objective_flags())
    print(f"seed {seed}: {what} is off by {error:.1e}: {problem.rows} rows, {flags}, "
          f"{len(problem.cuts) + 1} shards")
    return "silently wrong"


def main():
    program, count = Path(sys.argv[1]).resolve(), int(sys.argv[2])
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    seeds = sorted({*range(first, first + count), *RARE_SEEDS})
    verdicts = Counter(verdict(program, seed) for seed in seeds)
    print("; ".join(f"{name}: {number}" for name, number in verdicts.most_common()))
    # Warning of everything would be no answer either.
    is_evasive = (verdicts["off, with a warning"] > 0.08 * len(seeds) + 2
                  or verdicts["right, with a warning"] > 0.15 * len(seeds) + 2)
    return 1 if verdicts["silently wrong"] or verdicts["refused"] or is_evasive else 0


if __name__ == "__main__":
    sys.exit(main())
