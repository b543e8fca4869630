"""Compares exported models with `basisfit predict`: exports.py PROGRAM"""
import csv
import io
import json
import math
import os
import re
import sys
import tempfile
from datetime import datetime, timedelta, timezone
from itertools import product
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
SECOND = "it's \"*/ too"
LEVELS = ["plain", "o'k", 'say "x"', "*/ \\ ??/", "`date` @m", "a\nb", "日本"]
MODELS = [
    *(
        ["-x", "a,b", "--basis", basis]
        for basis in "linear poly gaussian sigmoid rbf spline smooth".split()
    ),
    ["-x", "a,b", "--basis", "poly", "--degree", "4", "--zscore-inputs"],
    ["-x", "a,b,g", "--basis", "auto"],
    ["-x", "a,g", "--log-target", "--no-intercept"],
    ["-y", "yes", "--terms", "smooth(a) + g + offset(900*(b > 4) - 1800*(a < -2))"],
    ["--family", "poisson", "--terms", "spline(a) + g + offset(log(b))"],
    ["--family", "gamma", "-x", "a", "--absorb", "g"],
    ["--quantile", "0.9", "--terms", "poly(a) + offset(b)"],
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
    ["--terms", "hour(local) + weekday(local) + I(local > 2000-01-01)"],
    ["--terms", "I(g == \"o'k\") + I(a*(g != \"Plain\")) + shrink(g):a"],
    ["--terms", "I(gaps > 0.5) + max(gaps, 0.2) + spline(gaps)"],
    ["--terms", "max(" * 14 + "a" + "".join(f", b/{k})" for k in range(2, 16))],
    ["--events", "events.csv", "--terms", "a*event(local) + event(when + 1, 'odd')"],
    ["-x", "a", "--basis", "poly", "--degree", "25"],
    ["-x", "w0..w44", "--basis", "smooth"],
    ["--by", "g,n", "-x", "a,gaps", "--missing", "impute"],
    ["--by", "g", "--terms", "smooth(a) + month(local) + log(b)", "--absorb", "n"],
    ["--by", "n", "--terms", "max(" * 14 + "a" + "".join(f", b/{k})" for k in range(2, 16))],
    ["--by", "n", "--terms", "poly(when, degree=9)*g + smooth(a, b, count=5)"],
    ["--by", "n", "-x", "w0..w14", "-y", f"y,{SECOND}"],
    ["-x", "a,g", "-y", f"y,{SECOND}"],
]
# Cells as databases and programs hold them: a model's flags, the cells of x
# that it is fitted to, those that must give what `predict` gives for the text
# beside them, and those that must give no number.
NUMBERS = [str(k / 3) for k in range(1, 30)]
DATES = [f"2024-03-{k:02}T{k % 24:02}:00:00Z" for k in range(1, 29)]
WORDS = ["North", "South", "NY"]
BAD_NUMBERS = ["7,5", "$7", "1-2", "1..2", "e5", "2024-03-05", "x", "12 kg"]
CELLS = [
    ("-x x", NUMBERS, {" 2.5": "2.5", "-1e-2": "-0.01", ".5": "0.5"},
     ["", "NA", *BAD_NUMBERS]),
    ("-x x --missing impute --na=-200", NUMBERS,
     {"": "", "null": "", "-200.0": "", "3": "3"}, BAD_NUMBERS),
    ("-x x --na=-200", NUMBERS, {}, [-200.0]),
    ("-x x --decimal ,", ["1,5", "2", "1.200"], {}, ["1.200", "1,5"]),
    ("--terms I(log(x)>1)", NUMBERS, {5.0: "5"}, [None]),
    ("-x x", ["true", "false"], {True: "true", False: "false"}, [None]),
    ("--terms shrink(x)", WORDS,
     {" NORTH": "North", "south": "South", "ny": "ny", "West": "West"},
     ["", "NA", None]),
    ("--terms x+I(hour(x)/2)", DATES,
     {text: text for text in (
         "2024-03-05T22:30:00-08:00", "2024-03-05 01:02:03.25+05:30",
         "2024-02-29", "2024-03-05T07:15Z", "20240305", "202403")},
     ["", "2024-3-5", "05/03/2024", "2023-02-29", "2024-03-05 25:00"]),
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
            "local": (datetime(1995, 1, 1) + timedelta(seconds=seconds)).replace(
                tzinfo=timezone(timedelta(hours=random.choice([-8, 5.5])))
            ),
            **{f"w{k}": random.random() for k in range(45)},
            "g": LEVELS[level],
            "yes": "Yes" if math.sin(seconds) < a / 3 else "No",
            SECOND: a - level + math.cos(seconds),
            "y": 20 + math.sin(2 * a) * b + level + random.gauss(0, 0.3),
        })
    return rows


def write(name, rows):
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def predictions(program, file, column="prediction"):
    predict = f"predict m.json {file} --keep none --unseen missing".split()
    table = csv.DictReader(io.StringIO(output_of(program, *predict)))
    return [float(row[column] or "nan") for row in table]


def agree(ours, theirs):
    both_empty = math.isnan(ours) and math.isnan(theirs)
    return both_empty or math.isclose(ours, theirs, rel_tol=1e-9)


def faults_of_cells(program, case, languages):
    flags, training, good, bad = case
    rows = [{"x": x, "y": 50 * (k % len(training)) + k}
            for k, x in enumerate(training * 9)]
    write("x.csv", rows)
    output_of(program, "fit", "x.csv", *flags.split(), "--save-model=m.json")
    expected = dict.fromkeys(bad, math.nan)
    for cell, text in good.items():
        write("one.csv", [{"x": text, "other": 1}])
        expected[cell] = predictions(program, "one.csv --header")[0]
        assert not math.isnan(expected[cell])
    for language, run in languages:
        code = output_of(program, "export", "m.json", "--as", language)
        for cell, ours in expected.items():
            if not agree(ours, theirs := run(code, [{"x": cell}])[0]):
                yield f"{run.__name__}, {flags}, {cell!r}: {theirs} for {ours}"
        if run is in_sqlite and not math.isnan(run(code, [{"z": 1.0}])[0]):
            yield f"{flags}: SQLite has a number for an unknown column"


def of_one_target(code, language, number, target):
    """From the code for several targets, such code as there is for one."""
    if language == "sql":
        column = f"prediction_{target}".replace('"', '""')
        return f'(SELECT "{column}" FROM (SELECT {code}) AS targets)'
    if language == "python":
        return f"{code}every = predict\npredict = lambda row: every(row)[{target!r}]"
    return re.sub(rf"predict{number + 1}_\w+", "predict", code)


def faults_of(program, flags, rows, languages):
    output_of(program, "fit", "train.csv", *flags, "--save-model", "m.json")
    model = json.loads(Path("m.json").read_text())
    targets = model.get("targets", ["y"])
    columns = model.get("by", [])
    model = model.get("templates", [model])[0]
    columns += [
        entry.get("column", entry["name"])
        for entry in model.get("offered", model["inputs"])
        if "expression" not in entry
    ]
    inputs = [{name: row[name] for name in columns} for row in rows]
    for (number, target), (language, run) in product(enumerate(targets), languages):
        code, column = output_of(program, "export", "m.json", "--as", language), "prediction"
        if len(targets) > 1:
            code, column = of_one_target(code, language, number, target), f"prediction_{target}"
        expected = predictions(program, "new.csv", column)
        assert not all(map(math.isnan, expected))
        for ours, theirs in zip(expected, run(code, inputs), strict=True):
            if not agree(ours, theirs):
                yield f"{run.__name__}, {flags}: {theirs} for {ours}"
                break


def main():
    program, random = Path(sys.argv[1]).resolve(), Random(1)
    with tempfile.TemporaryDirectory() as folder, postgresql() as in_postgresql:
        os.chdir(folder)
        training = made_rows(random, 500, 1)
        write("train.csv", training)
        rows = made_rows(random, 40, 1.3)
        write("events.csv", [
            {"day": row["when"].date() + timedelta(k // 2 % 2), "name": ("even", "odd")[k % 2]}
            for k, row in enumerate(training[:40] + rows[:20])])
        rows[0]["g"] = "never seen"
        write("new.csv", rows)
        languages = [
            ("c", in_c),
            ("gnuplot", in_gnuplot),
            ("python", in_python),
            ("sql", in_sqlite),
            ("sql", in_postgresql),
        ]
        faults = [
            fault
            for flags in MODELS
            for fault in faults_of(program, flags, rows, languages)
        ]
        faults += [
            fault
            for case in CELLS
            for fault in faults_of_cells(program, case, languages[2:])
        ]
    print(*faults, f"{len(MODELS + CELLS)} models, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
