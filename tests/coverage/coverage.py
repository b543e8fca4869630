#!/usr/bin/env python3
"""Measures how often 95% intervals hold the truth: coverage.py PROGRAM [RUNS]

Each trouble is simulated with fixed seeds. The interval that is made for it
must cover at its level, and the classical one must fail, or the trouble would
be none. The status is 1 otherwise.
"""
import csv
import io
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate
from random import Random

Row = tuple[float, float, float]  # x, y and a third column z


def uneven(random: Random) -> list[Row]:
    """The noise is as large as x is far from 0."""
    xs = [random.gauss(0, 1) for _ in range(500)]
    return [(x, x + x * random.gauss(0, 1), abs(x)) for x in xs]


def sharing_effects(count: int, size: int, random: Random) -> list[Row]:
    """Groups z, whose rows have much of x and of the noise in common."""
    rows: list[Row] = []
    for group in range(count):
        centre, effect = random.gauss(0, 1), random.gauss(0, 1)
        for _ in range(size):
            x = centre + random.gauss(0, 0.5)
            rows.append((x, x + effect + random.gauss(0, 0.5), group))
    return rows


def clustered(random: Random) -> list[Row]:
    return sharing_effects(60, 10, random)


def groups(sizes: list[int], xs: list[float], random: Random) -> list[Row]:
    """Each group has one x, and much of its noise in common."""
    rows: list[Row] = []
    for cluster, (size, x) in enumerate(zip(sizes, xs)):
        effect = random.gauss(0, 1)
        rows += [(x, x + effect + random.gauss(0, 1), cluster) for _ in range(size)]
    return rows


def few(random: Random) -> list[Row]:
    """Nine clusters, of 5 to 45 rows."""
    xs = [random.gauss(0, 1) for _ in range(9)]
    return groups(list(range(5, 50, 5)), xs, random)


def treated(random: Random) -> list[Row]:
    """Four clusters of 30 have x = 1."""
    return groups([12] * 30, [1.0] * 4 + [0.0] * 26, random)


def lopsided(random: Random) -> list[Row]:
    """Fifty clusters, whose sizes fall as those of cities do."""
    xs = [random.gauss(0, 1) for _ in range(50)]
    return groups([200 // rank for rank in range(1, 51)], xs, random)


def seasonal(random: Random) -> list[Row]:
    """A slow wave as the input, and noise that lingers; z is the time."""
    rows = []
    noise = random.gauss(0, 1) / 0.6
    for time in range(150):
        x, noise = math.sin(time / 12), 0.8 * noise + random.gauss(0, 1)
        rows.append((x, x + noise, float(time)))
    return rows


def shocked(random: Random) -> list[Row]:
    """Twelve series that share their shocks; z is the time."""
    return sharing_effects(150, 12, random)


def panel(random: Random) -> list[Row]:
    """Eight series, in each of which x and the noise linger; z is the time."""
    rows = []
    for _ in range(8):
        x = noise = 0.0
        for time in range(80):
            x = 0.7 * x + random.gauss(0, 1)
            noise = 0.7 * noise + random.gauss(0, 1)
            rows.append((x, x + noise, float(time)))
    return rows


def rapid(random: Random) -> list[Row]:
    """Twelve waves, which 20 terms cannot follow; z is the curve itself."""
    xs = [random.uniform(0, 75) for _ in range(600)]
    return [(x, math.sin(x) + random.gauss(0, 0.3), math.sin(x)) for x in xs]


def correlated(random: Random) -> list[Row]:
    rows = []
    x = noise = 0.0
    for time in range(2000):
        x = 0.7 * x + random.gauss(0, 1)
        noise = 0.7 * noise + random.gauss(0, 1)
        rows.append((x, x + noise, time))
    return rows


def skewed(random: Random) -> list[Row]:
    """Rare, huge errors; z marks the test rows."""
    xs = [random.gauss(0, 1) for _ in range(400)]
    return [
        (x, x + random.lognormvariate(0, 1.5), i % 2) for i, x in enumerate(xs)
    ]


def drifting(random: Random) -> list[Row]:
    """A trend in time x, and noise that lingers; the last 5 rows are the test."""
    rows = []
    noise = 0.0
    for time in range(400):
        noise = 0.9 * noise + random.gauss(0, 1)
        rows.append((time, time / 10 + noise, int(time >= 395)))
    return rows


def wavy(random: Random) -> list[Row]:
    """A curve that no straight line follows; z is the curve itself."""
    xs = [random.uniform(0, 6) for _ in range(200)]
    return [(x, math.sin(x) + random.gauss(0, 0.4), math.sin(x)) for x in xs]


def overdispersed(random: Random) -> list[Row]:
    """Whole amounts with the mean e^(x + 2), which vary far more than counts do."""
    xs = [random.uniform(0, 1) for _ in range(300)]
    means = [math.exp(x + 2) for x in xs]
    return [
        (x, int(random.gammavariate(mean / 5, 5) + random.random()), 0)
        for x, mean in zip(xs, means)
    ]


def fanning(random: Random) -> list[Row]:
    """The 0.9 quantile is x, while the spread grows with it."""
    xs = [random.uniform(0, 1) for _ in range(600)]
    return [(x, x + (0.2 + 2 * x) * random.gauss(-1.2816, 1), 0) for x in xs]


def curve_is_covered(table: list[dict[str, str]]) -> float:
    held = [float(r["lower"]) <= float(r["z"]) <= float(r["upper"]) for r in table]
    return sum(held) / len(held)


def slope_is_covered(table: list[dict[str, str]]) -> float:
    return float(table[1]["lower"]) <= 1 <= float(table[1]["upper"])


def intercept_is_covered(table: list[dict[str, str]]) -> float:
    return float(table[0]["lower"]) <= 0 <= float(table[0]["upper"])


def confounded(random: Random) -> list[Row]:
    """x shares its noise with y, and the instrument z hardly moves it."""
    rows = []
    for _ in range(300):
        z, shared = random.gauss(0, 1), random.gauss(0, 1)
        x = 0.08 * z + shared + random.gauss(0, 0.3)
        rows.append((x, x + shared + random.gauss(0, 0.3), z))
    return rows


def off_centre(random: Random) -> list[Row]:
    """The same far from 0, where an error of the slope moves the intercept."""
    return [(x + 5, y + 5, z) for x, y, z in confounded(random)]


def walking(random: Random) -> list[Row]:
    """A random walk in time x; the last 10 rows are the test."""
    steps = (random.gauss(0, 1) for _ in range(210))
    return [(t, y, int(t >= 200)) for t, y in enumerate(accumulate(steps))]


def covered_at(lead: int) -> Callable[[list[dict[str, str]]], float]:
    def score(table: list[dict[str, str]]) -> float:
        row = table[199 + lead]
        return float(row["lower"]) <= float(row["y"]) <= float(row["upper"])

    return score


def test_coverage(table: list[dict[str, str]]) -> float:
    return float({r["statistic"]: r["value"] for r in table}["test_coverage"])


@dataclass(frozen=True)
class Trouble:
    rows: Callable[[Random], list[Row]]
    remedy: str
    classical: str = ""
    score: Callable[[list[dict[str, str]]], float] = slope_is_covered
    level: float = 0.95
    may_exceed: float = 0  # A jackknife errs on the safe side.


TESTED = "--test-where z=1 --print stats --interval"
BAND = "--print predictions --keep z --interval confidence"
WALK = "--test-where z=1 --print predictions --time x --terms"
INSTRUMENTED = "--endogenous x --instruments z"
TROUBLES = [
    Trouble(wavy, f"{BAND} --basis smooth", BAND, curve_is_covered),
    *(Trouble(uneven, f"--se hc{k}") for k in range(4)),
    Trouble(uneven, "--errors z"),
    Trouble(clustered, "--cluster z"),
    *(
        Trouble(rows, "--cluster z", "--cluster z --se cr1", may_exceed=0.03)
        for rows in (few, treated, lopsided)
    ),
    Trouble(correlated, "--se hac:25"),
    Trouble(correlated, "--time z"),
    Trouble(seasonal, "--time z", "--time z --se classical"),
    Trouble(seasonal, "--time z --loss huber", "--loss huber"),
    Trouble(shocked, "--time z"),
    Trouble(overdispersed, "--family poisson", "--family poisson --se classical"),
    Trouble(fanning, "--quantile 0.9", may_exceed=0.01),
    Trouble(confounded, INSTRUMENTED, may_exceed=0.01),
    Trouble(off_centre, INSTRUMENTED, "", intercept_is_covered, may_exceed=0.01),
    Trouble(panel, "--time z"),
    Trouble(
        rapid,
        f"{BAND} --basis smooth",
        f"{BAND} --basis smooth --count 20",
        curve_is_covered,
    ),
    Trouble(
        skewed,
        f"{TESTED} conformal --level 0.8 --solver lasso --lambda 1",
        f"{TESTED} prediction --level 0.8",
        test_coverage,
        0.8,
    ),
    Trouble(
        drifting,
        f"{TESTED} conformal --basis poly --degree 6 --time x --horizon 5 --cv 40",
        f"{TESTED} prediction --basis poly --degree 6",
        test_coverage,
    ),
    *(
        Trouble(
            walking,
            f"{WALK} lag(y,1) --horizon 10 --interval conformal",
            f"{WALK} x --interval prediction --se classical",
            covered_at(lead),
            may_exceed=0.02,
        )
        for lead in (1, 4, 10)
    ),
]


def simulate(program: str, trouble: Trouble, seed: int) -> list[float]:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        rows = trouble.rows(Random(seed))
        csv.writer(file).writerows([("x", "y", "z"), *rows])
        file.flush()
        scores = []
        for flags in (trouble.remedy, trouble.classical):
            inputs = [] if "--terms" in flags else ["-x", "x"]
            command = [program, "fit", file.name, *inputs, *flags.split()]
            ran = subprocess.run(
                command, capture_output=True, text=True, check=True
            )
            table = list(csv.DictReader(io.StringIO(ran.stdout)))
            scores.append(trouble.score(table))
        return scores


def main() -> int:
    program = sys.argv[1]
    runs = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    all_well = True
    for trouble in TROUBLES:
        with ThreadPoolExecutor(2) as pool:
            jobs = [
                pool.submit(simulate, program, trouble, seed)
                for seed in range(runs)
            ]
        ours, classical = (
            sum(scores) / runs for scores in zip(*(j.result() for j in jobs))
        )
        level = trouble.level
        slack = 0.01 + 2.5 * math.sqrt(level * (1 - level) / runs)
        well = -slack <= ours - level <= slack + trouble.may_exceed
        well &= abs(classical - level) > slack
        all_well &= well
        print(
            f"{trouble.rows.__name__:11}{ours:7.1%}, classical{classical:7.1%}"
            f"  {trouble.remedy}{'' if well else '  FAILED'}"
        )
    return 0 if all_well else 1


if __name__ == "__main__":
    sys.exit(main())
