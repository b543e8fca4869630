"""Compares exported models with `basisfit predict`: exports.py PROGRAM"""
import csv
import io
import json
import math
import os
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from languages import (
    in_c,
    in_gnuplot,
    in_python,
    in_sqlite,
    output_of,
    postgresql,
)

ODD = "it's \"*/ a\\b $(x) {y} %s; --é"
LEVELS = ["plain", "o'k", 'say "x"', "*/ \\ ??/", "`date` @m", "a\nb", "日本"]
MODELS = [
    *(
        ["-x", "a,b", "--basis", basis]
        for basis in "linear poly gaussian sigmoid rbf spline smooth".split()
    ),
    ["-x", "a,b", "--basis", "poly", "--degree", "4", "--zscore-inputs"],
    ["-x", "a,b,g", "--basis", "auto"],
    ["-x", "a,g", "--log-target", "--no-intercept"],
    ["-x", "a,b,g", "--solver", "lasso", "--lambda", "20"],
    ["-x", "a,gaps", "--missing", "impute"],
    ["-x", "a", "--absorb", "g"],
    ["--terms", f"spline(`{ODD}`)*g"],
    ["--terms", "log(b) + fourier(a, period=3) + spline(b, knots=[2, 3])"],
    ["--terms", "poly(when, degree=3)*g + fourier(when, period=365.25)"],
    ["--terms", "year(when) + month(when) + weekday(when) + hour(when)"],
    ["--terms", "I(a/b) + I(a^3) + I(b^a) + I(a > 0) + I(-a*(b <= 2))"],
    ["--terms", "sqrt(b) + log2(b + 1) + log10(b + 2) + exp(a) + abs(a)"],
    ["--terms", "sin(a) + cos(a) + min(a, b) + max(a, 0) + factor(n)"],
    ["--terms", "smooth(a, period=4) + smooth(b, increasing) + shrink(g)"],
    ["--terms", "smooth(a, b, count=5) + smooth(when, ranks)"],
    ["--terms", "g + smooth(a, count=6):g + shrink(gaussian(b))"],
]


def made_rows(random, count, reach):
    """With a `reach` above 1, they go beyond the training range."""
    rows = []
    for _ in range(count):
        a, b = random.uniform(-2, 2) * reach, random.uniform(0.5, 4 * reach)
        seconds = random.randrange(int(3e8 * reach))
        level = random.randrange(len(LEVELS))
        rows.append({
            "a": a,
            "b": b,
            ODD: random.gauss(0, reach),
            "gaps": None if random.random() < 0.2 else random.random(),
            "n": str(random.randrange(3)),
            "when": datetime(1995, 1, 1) + timedelta(seconds=seconds),
            "g": LEVELS[level],
            "y": 20 + math.sin(2 * a) * b + level + random.gauss(0, 0.3),
        })
    return rows


def write(name, rows):
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def faults_of(program, flags, rows, languages):
    output_of(program, "fit", "train.csv", *flags, "--save-model", "m.json")
    predict = "predict m.json new.csv --keep none --unseen missing".split()
    table = csv.DictReader(io.StringIO(output_of(program, *predict)))
    expected = [float(row["prediction"] or "nan") for row in table]
    columns = [
        entry.get("column", entry["name"])
        for entry in json.loads(Path("m.json").read_text())["inputs"]
        if "expression" not in entry
    ]
    inputs = [{name: row[name] for name in columns} for row in rows]
    for language, run in languages:
        code = output_of(program, "export", "m.json", "--as", language)
        for ours, theirs in zip(expected, run(code, inputs), strict=True):
            both_empty = math.isnan(ours) and math.isnan(theirs)
            if not both_empty and not math.isclose(ours, theirs, rel_tol=1e-9):
                yield f"{run.__name__}, {flags}: {theirs} for {ours}"
                break


def main():
    program, random = Path(sys.argv[1]).resolve(), Random(1)
    with tempfile.TemporaryDirectory() as folder, postgresql() as in_postgresql:
        os.chdir(folder)
        write("train.csv", made_rows(random, 500, 1))
        rows = made_rows(random, 40, 1.3)
        rows[0]["g"] = "never seen"
        write("new.csv", rows)
        languages = [
            ("c", in_c),
            ("python", in_python),
            ("gnuplot", in_gnuplot),
            ("sql", in_sqlite),
            ("sql", in_postgresql),
        ]
        faults = [
            fault
            for flags in MODELS
            for fault in faults_of(program, flags, rows, languages)
        ]
    print(*faults, f"{len(MODELS)} models, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
