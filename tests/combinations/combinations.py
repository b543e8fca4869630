#!/usr/bin/env python3
"""Fits with features drawn at random: combinations.py PROGRAM COUNT [FIRST].

Each law says that two ways to ask for a fit give the same numbers. A new feature gets a line in
CHOICES, and one in REFUSED if it cannot go with some others.
"""
import csv
import math
import random
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

PATH = " --convention mean --standardize --lambda 0.2,0.02"
# What each family makes of a Gaussian target.
TARGETS = {
    "binomial": lambda y: int(y % 2 < 1),
    "poisson": lambda y: int(abs(y)),
    "gamma": lambda y: 1 + abs(y),
}
# A draw has at most one feature of each choice.
CHOICES = {
    "terms": {
        "product": "--terms 'a*kind + b'",
        "powers": "--terms 'poly(a) + b + kind'",
        "spline": "--terms 'spline(a, count=4) + b + kind'",
        "smooth": "--terms 'smooth(a, count=6) + b + kind'",
        "shrink": "--terms 'a + b + shrink(kind)'",
        "offset": "--terms 'a + b + kind + offset(t/100)'",
        "auto": "-x a,b,kind --basis auto",
    },
    "objective": {
        "lasso": "--solver lasso" + PATH,
        "ridge": "--solver ridge" + PATH,
        "relax": "--solver lasso --relax" + PATH,
        "bounds": "--nonnegative",
        "prior": "--prior gaussian --standardize",
    },
    "errors": {"hc1": "--se hc1", "hac": "--se hac:3", "cluster": "--cluster firm"},
    "interval": {kind: "--interval " + kind for kind in ("confidence", "prediction", "conformal")},
    "folds": {"labels": "--fold-column fold", "time": "--time t --cv 3 --horizon 15",
              "lags": "--time t --series side --cv 3 --horizon 12"},
    "test": {"where": "--test-where use=test", "holdout": "--holdout 0.25"},
    "loss": {
        "huber": "--loss huber",
        "quantile": "--quantile 0.7137",
        **{family: "--family " + family for family in TARGETS},
    },
    "instruments": {"instruments": "--endogenous b --instruments z"},
    "weights": {"weights": "--row-weights v"},
    "levels": {"absorb": "--absorb site"},
    "groups": {"by": "--by shop"},
    "targets": {"targets": "-y y,y2"},
}
DEFAULTS = {"terms": "--terms 'a + b + kind'", "targets": "-y y"}
BIASED = {"lasso", "ridge", "relax", "bounds"}
# No feature of the first set goes with one of the second.
REFUSED = [
    (BIASED, {*CHOICES["errors"], "confidence", "prediction"}),
    (set(CHOICES["objective"]), {"auto"}),
    ({"instruments"}, {*CHOICES["objective"], *CHOICES["loss"], "smooth", "shrink", "auto"}),
    ({"time", "lags"}, {"holdout"}),
    ({"quantile", *TARGETS}, {"prediction"}),
    ({"binomial"}, {"conformal"}),
    ({"quantile"}, {"smooth", "shrink", "auto", "prior", "relax", "bounds", "absorb"}),
]
SCALES_ARE_SEARCHED = {"smooth", "shrink", "auto"}


def draw_rows(draws):
    rows = []
    for i in range(140):
        a, b, kind, site = draws.gauss(0, 1), draws.random(), draws.randrange(3), draws.randrange(4)
        noise = draws.gauss(0, 4 if draws.random() < 0.08 else 0.7)
        rows.append({
            "name": f"n{i}", "t": i // 2, "a": a, "b": b, "kind": f"k{kind}", "site": f"s{site}",
            "side": f"d{i % 2}", "shop": "east" if i % 2 else "west",
            "firm": f"f{draws.randrange(30)}",
            "fold": f"p{i // 2 % 3}", "v": draws.uniform(0.5, 4),
            "use": "test" if draws.random() < 0.2 else "fit",
            "y": 10 + 2 * a + math.cos(2 * a) + 3 * b + kind + site + noise,
            "y2": a - 2 * b + draws.gauss(0, 1), "z": b + math.sin(i * i) / 5})
    return rows


class Trial:
    """One draw. Its numbers are keyed by (table, shop, target, row, column)."""

    def __init__(self, program, folder, seed):
        self.program, self.folder, self.draws = program, folder, random.Random(seed)
        choices = self.draws.sample(sorted(CHOICES), self.draws.randint(2, 5))
        self.has = {self.draws.choice(sorted(CHOICES[choice])) for choice in choices}
        # Its lags give a penalty something to act on, and several targets get none.
        if self.has & {"time", "lags"} and self.has & {"targets", *CHOICES["objective"]}:
            self.has -= {"auto"}
        self.rows = draw_rows(self.draws)
        for family in self.has & set(TARGETS):
            for row in self.rows:
                row |= {name: TARGETS[family](row[name]) for name in ("y", "y2")}
        if self.has & {"lags", "auto"}:  # A test file cannot hold the past of training rows.
            for row in self.rows:
                row["use"] = "test" if row["t"] > 57 else "fit"

    def flags(self, without=None):
        has = self.has - {without}
        flags = " ".join(
            next((flags for name, flags in features.items() if name in has),
                 DEFAULTS.get(choice, "")) for choice, features in CHOICES.items())
        lags = "lag(a, 1)" if "targets" in self.has else "lag(a, 1) + lag(y, 1)"
        return flags.replace("--terms '", f"--terms '{lags} + ") if "lags" in has else flags

    def write(self, name, rows):
        with open(self.folder / name, "w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)

    def run(self, line):
        return subprocess.run([self.program, *shlex.split(line)], cwd=self.folder, text=True,
                              capture_output=True, timeout=120)

    def table(self, name, text):
        found = {}
        for cells in csv.DictReader(text.splitlines()):
            shop, target = cells.pop("shop", ""), cells.pop("target", "")
            label = cells.pop(next(iter(cells)))
            for column, cell in cells.items():
                stem, _, own = column.rpartition("_")
                key = (own, label, stem) if own in ("y", "y2") else (target, label, column)
                if cell and column != "set" and label != "optimality":
                    found[name, shop, *key] = float(cell)
        return found

    def output(self, line):
        ran = self.run(line)
        assert ran.returncode == 0, f"{line}: {ran.stderr}"
        return ran.stdout

    def fit(self, rows, flags):
        self.write("d.csv", rows)
        found = self.table("weights", self.output(
            f"fit d.csv {flags} --save-model m.json --save-stats stats --save-predictions fitted "
            "--keep name"))
        for name in ("stats", "fitted"):
            found |= self.table(name, (self.folder / name).read_text())
        return found


def part(found, *words):
    return {key: value for key, value in found.items() if set(key) & set(words)}


def a_saved_model_predicts_alike(trial, whole):
    interval = "".join(flags for name, flags in CHOICES["interval"].items() if name in trial.has)
    rows = trial.rows
    if "where" in trial.has:  # Their targets would serve `predict` as lags.
        rows = [row | {"y": ""} if row["use"] == "test" else row for row in rows]
    trial.write("d.csv", rows)
    again = trial.table("fitted", trial.output(f"predict m.json d.csv --keep name {interval}"))
    return part(part(whole, "fitted"), "prediction", "lower"), part(again, "prediction", "lower")


def an_average_is_the_mean_of_the_predictions(trial, whole):
    trial.write("d.csv", trial.rows)
    sums = Counter()
    table = csv.DictReader(trial.output("predict m.json d.csv --keep none").splitlines())
    for row, cells in zip(trial.rows, table):
        shop, weight = row["shop"] * ("by" in trial.has), row["v"] if "weights" in trial.has else 1
        if cell := cells.get("prediction", cells.get("prediction_y")):
            sums[shop, "sum"] += weight * float(cell)
            sums[shop, "weight"] += weight
    averages = csv.DictReader(trial.output("predict m.json d.csv --average").splitlines())
    return ({(shop,): sums[shop, "sum"] / sums[shop, "weight"] for shop, _ in sums},
            {(cells.get("shop", ""),): float(cells["prediction"]) for cells in averages
             if cells.get("target") != "y2"})


def the_estimate_of_a_term_is_its_weight(trial, whole):
    if trial.has & {"auto", "instruments"}:  # Those may lack the term, or its usual interval.
        return None
    estimates = trial.output("show m.json --estimate b").replace("estimate,", "weight,", 1)
    compared = ("weight", "std_error", "lower")
    return [part(part(part(found, "weights"), "b"), *compared)
            for found in (whole, trial.table("weights", estimates))]


def groups_are_separate_runs(trial, whole):
    if "by" not in trial.has or trial.has & {"spline", "smooth"}:  # Those share their knots.
        return None
    apart = {}
    for shop in ("east", "west"):
        own = trial.fit([row for row in trial.rows if row["shop"] == shop], trial.flags("by"))
        apart |= {(name, "" if name == "fitted" else shop, *rest): value
                  for (name, _, *rest), value in own.items()}
    return whole, apart


def targets_are_separate_runs(trial, whole):
    if "targets" not in trial.has:
        return None
    own = trial.fit(trial.rows, trial.flags("targets"))
    return part(whole, "y"), {(name, shop, "y", *rest): value
                              for (name, shop, _, *rest), value in own.items()}


def a_test_file_scores_like_test_rows(trial, whole):
    if "where" not in trial.has:
        return None
    trial.write("test.csv", [row for row in trial.rows if row["use"] == "test"])
    other = trial.fit([row for row in trial.rows if row["use"] == "fit"],
                      trial.flags("where") + " --test test.csv")
    return part(whole, "weights", "stats"), part(other, "weights", "stats")


def absorbed_levels_are_free_terms(trial, whole):
    if "absorb" not in trial.has or trial.has & {"auto", "bounds"}:
        return None
    flags = trial.flags("absorb").replace("--terms '", "--terms 'site + ")
    if trial.has & set(CHOICES["objective"]):
        flags += " --unpenalized site"
    if "cluster" in trial.has:  # Which weights are printed decides whether a jackknife is due.
        whole, flags = trial.fit(trial.rows, trial.flags() + " --se cr1"), flags + " --se cr1"
    compared = ("fitted", "b", "rss", "cv_mse", "test_mse", "deviance", "cv_loss")
    return part(whole, *compared), part(trial.fit(trial.rows, flags), *compared)


def units_change_no_prediction(trial, whole):
    scale = 1 if "binomial" in trial.has else 7  # Its row weights count trials.
    rows = [row | {"b": 1000 * row["b"], "v": scale * row["v"]} for row in trial.rows]
    compared = ("prediction", "upper", "cv_mse", "test_mse")
    return [part(part(found, "fitted", "stats"), *compared)
            for found in (whole, trial.fit(rows, trial.flags()))]


LAWS = [a_saved_model_predicts_alike, an_average_is_the_mean_of_the_predictions,
        the_estimate_of_a_term_is_its_weight, groups_are_separate_runs, targets_are_separate_runs,
        a_test_file_scores_like_test_rows, absorbed_levels_are_free_terms,
        units_change_no_prediction]


def verdicts(trial):
    if any(trial.has & first and trial.has & second for first, second in REFUSED):
        trial.write("d.csv", trial.rows)
        ran = trial.run("fit d.csv " + trial.flags())
        yield "refusal", None if ran.returncode == 2 else f"status {ran.returncode}"
        return
    whole = trial.fit(trial.rows, trial.flags())
    tolerance = 2e-3 if trial.has & SCALES_ARE_SEARCHED else 1e-6
    for law in LAWS:
        if (sides := law(trial, whole)) is None:
            continue
        left, right = sides
        assert left, law.__name__
        wrong = (f"{key}: {left.get(key)} and {right.get(key)}" for key in sorted(left | right)
                 if not math.isclose(left.get(key, math.nan), right.get(key, math.nan),
                                     rel_tol=tolerance, abs_tol=tolerance))
        yield law.__name__, next(wrong, None)


def main():
    program, count = Path(sys.argv[1]).resolve(), int(sys.argv[2])
    first = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    checked, faults = Counter(), 0
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(program, Path(folder), seed)
            for law, fault in verdicts(trial):
                checked[law] += 1
                if fault:
                    faults += 1
                    print(f"seed {seed} ({' '.join(sorted(trial.has))}): {law}: {fault}")
    print("; ".join(f"{law}: {number}" for law, number in checked.items()), f"\n{faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
