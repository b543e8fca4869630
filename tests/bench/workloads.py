"""The benchmark's files, made on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import numpy.typing as npt
import polars as pl

Array: TypeAlias = npt.NDArray[np.float64]
Random: TypeAlias = np.random.Generator

DIABETES = Path(__file__).resolve().parents[2] / "data" / "diabetes.csv"


def frame(x: Array, y: Array) -> pl.DataFrame:
    names = [f"x{j}" for j in range(1, x.shape[1] + 1)]
    return pl.from_numpy(x, names, orient="row").with_columns(y=y)


def chained(random: Random, rows: int, columns: int) -> Array:
    """Standard normal columns, each correlated 0.5 with the one before."""
    x = random.standard_normal((rows, columns))
    for previous, column in zip(x.T, x.T[1:]):
        column *= np.sqrt(0.75)
        column += 0.5 * previous
    return x


def sparse_signs(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """Twenty inputs matter, with weights of 1 or -1."""
    x = chained(random, rows, columns)
    used = x[:, :: max(1, columns // 20)]
    signs = random.choice([-1, 1], used.shape[1])
    return frame(x, used @ signs + random.standard_normal(rows))


def tall(random: Random, rows: int, columns: int) -> pl.DataFrame:
    x = chained(random, rows, columns)
    signal = x[:, ::5] @ random.standard_normal(columns // 5)
    return frame(x, signal + random.standard_normal(rows))


def curve(random: Random, rows: int, columns: int) -> pl.DataFrame:
    x = random.uniform(0, 1, (rows, columns))
    slow, fast = (np.sin(k * np.pi * x[:, 0]) for k in (2, 18))
    return frame(x, slow + 0.3 * (fast + random.standard_normal(rows)))


def poly(random: Random, rows: int, columns: int) -> pl.DataFrame:
    x = random.uniform(0, 2, (rows, columns))
    a, b, c, d, e = x.T[:5]
    signal = a * b - c**3 + 2 * d + np.sin(3 * e)
    return frame(x, signal + 0.5 * random.standard_normal(rows))


def levels(random: Random, rows: int, count: int) -> pl.DataFrame:
    """Ten numbers and a category, a tenth of whose levels matter."""
    table = tall(random, rows, 10)
    level = random.permutation(rows) % count
    effect = random.standard_normal(count) * (np.arange(count) % 10 == 5)
    return table.select(
        pl.exclude("y"),
        group=pl.Series([f"g{k:04}" for k in level]),
        y=pl.col("y") + pl.Series(effect[level]),
    )


def export(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """A date, 200 places with a comma in their names, 12 products, numbers."""
    table = tall(random, rows, columns)
    day, place, product = random.integers([2000, 200, 12], size=(rows, 3)).T
    effects = day / 1000 + random.standard_normal(200)[place] + product / 10
    return table.select(
        pl.Series("day", np.datetime64("2020-01-01") + day),
        pl.Series("place", [f"Place {k}, East" for k in place]),
        pl.Series("product", [f"item {k}" for k in product]),
        pl.exclude("y"),
        y=pl.col("y") + pl.Series(effects),
    )


def unscaled(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """Inputs whose units differ by four orders of magnitude."""
    x = chained(random, rows, columns)
    y = x[:, :10].sum(axis=1) + random.standard_normal(rows)
    return frame(x * 10 ** random.uniform(-2, 2, columns), y)


def additive(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """Ever faster and fainter waves; the last input does not matter."""
    x = random.uniform(0, 1, (rows, columns))
    speeds = np.arange(1, columns)
    signal = np.sin(2 * speeds * x[:, :-1]) @ (1 / speeds)
    return frame(x, signal + 0.5 * random.standard_normal(rows))


def panel(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """Twenty years of each firm, whose own effect is in the inputs too."""
    firm, year = np.divmod(np.arange(rows), 20)
    own = random.standard_normal(firm[-1] + 1)[firm]
    table = tall(random, rows, columns)
    return table.select(
        pl.Series("firm", firm),
        pl.Series("year", 2000 + year),
        pl.all() + pl.Series(own),
    )


def stores(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """About 200 rows of each store, in no order, with its own slopes."""
    store = random.integers(rows // 200, size=rows)
    x = chained(random, rows, columns)
    slopes = random.standard_normal((rows // 200, columns))
    y = np.einsum("ij,ij->i", x, slopes[store]) + random.standard_normal(rows)
    return frame(x, y).select(pl.Series("store", store), pl.all())


def events(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """A yes for about three rows in ten, which a fifth of the inputs bear on."""
    x = chained(random, rows, columns)
    odds = x[:, ::5] @ random.normal(0, 0.5, columns // 5) - 1
    return frame(x, (random.logistic(size=rows) < odds).astype(float))


def claims(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """Counts over a part of a year, with three categories."""
    x = chained(random, rows, columns)
    years = random.uniform(0.1, 1, rows).round(3)
    rate = 0.3 * x[:, 0] - 0.1 * x[:, 1] - 1.5
    names = []
    for name, count in (("region", 100), ("brand", 30), ("age", 15)):
        level = random.integers(count, size=rows)
        rate += random.normal(0, 0.3, count)[level]
        names.append((name[0] + pl.Series(level).cast(pl.String)).alias(name))
    table = frame(x, random.poisson(years * np.exp(rate)).astype(float))
    return table.select(*names, pl.Series("years", years), pl.all())


def spread(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """Heavy tails, which widen with the first input."""
    x = chained(random, rows, columns)
    noise = np.exp(0.3 * x[:, 0]) * random.standard_t(4, rows)
    return frame(x, x @ np.linspace(-1, 1, columns) + noise)


def series(random: Random, rows: int, days: int) -> pl.DataFrame:
    """Each keeps 0.8 of the day before."""
    y = random.standard_normal((rows // days, days))
    for day in range(1, days):
        y[:, day] += 0.8 * y[:, day - 1]
    name, day = np.divmod(np.arange(y.size), days)
    dates = pl.Series(day + 19_000).cast(pl.Date)
    return pl.DataFrame({"id": name, "day": dates, "y": y.ravel()})


def workers(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """Ten years of each, who changes firm once in ten years on average."""
    worker, year = np.divmod(np.arange(rows), 10)
    job = np.cumsum((year == 0) | (random.random(rows) < 0.1))
    firm = random.integers(rows // 100, size=job[-1] + 1)[job]
    own = random.standard_normal(rows)
    return tall(random, rows, columns).select(
        pl.Series("worker", worker),
        pl.Series("firm", firm),
        pl.Series("year", 2000 + year),
        pl.all() + pl.Series(own[worker] + own[-1 - firm]),
    )


def ratings(random: Random, rows: int, columns: int) -> pl.DataFrame:
    """Ten from each rater and 33 of each item, on average."""
    rater, item = (random.integers(rows // each, size=rows) for each in (10, 33))
    own = random.standard_normal(rows)
    return tall(random, rows, columns).select(
        pl.Series("rater", rater),
        pl.Series("item", item),
        pl.exclude("y"),
        pl.col("y") + pl.Series(0.7 * own[rater] + 0.5 * own[-1 - item]),
    )


def targets(random: Random, rows: int, count: int) -> pl.DataFrame:
    x = chained(random, rows, 50)
    y = x @ random.standard_normal((50, count))
    y += random.standard_normal(y.shape)
    names = [f"t{k}" for k in range(1, count + 1)]
    return frame(x, y[:, 0]).drop("y").hstack(pl.from_numpy(y, names))


@dataclass(frozen=True)
class Workload:
    make: Callable[[Random, int, int], pl.DataFrame]
    rows: int
    width: int  # columns, or levels
    exported: bool = False  # with quoted text and all 17 digits, as R writes


WORKLOADS = {
    "tall": Workload(tall, 1_000_000, 50),
    "export": Workload(export, 1_000_000, 10, exported=True),
    "curve": Workload(curve, 1_000_000, 1),
    "poly": Workload(poly, 100_000, 10),
    "wide": Workload(sparse_signs, 500, 20_000),
    "square": Workload(sparse_signs, 10_000, 5_000),
    "levels": Workload(levels, 100_000, 1_000),
    "additive": Workload(additive, 1_000_000, 8),
    "panel": Workload(panel, 2_000_000, 10),
    "stores": Workload(stores, 2_000_000, 8),
    "targets": Workload(targets, 200_000, 100),
    "parts": Workload(additive, 100_000, 50),
    "logistic": Workload(events, 1_000_000, 50),
    "screening": Workload(events, 100_000, 100),
    "claims": Workload(claims, 1_000_000, 5),
    "spread": Workload(spread, 1_000_000, 10),
    "series": Workload(series, 2_000_000, 200),
    "workers": Workload(workers, 2_000_000, 5),
    "ratings": Workload(ratings, 100_000, 5),
    "100000-levels": Workload(levels, 1_000_000, 100_000),
    "small-wide": Workload(sparse_signs, 200, 3_000),
    "3000-levels": Workload(levels, 20_000, 3_000),
    "50000-levels": Workload(levels, 200_000, 50_000),
    "short-curve": Workload(curve, 20_000, 1),
    "thousand": Workload(tall, 20_000, 1_000),
    "unscaled": Workload(unscaled, 5_000, 1_000),
    "very-wide": Workload(sparse_signs, 200, 300_000),
    "narrow": Workload(tall, 100_000, 5),
}


def data_file(name: str, folder: Path, scale: float) -> Path:
    """`scale` shrinks every dimension, but none below 100."""
    if name == "diabetes":
        return DIABETES
    path = folder / (f"{name}.csv" if scale == 1 else f"{name}-{scale:g}.csv")
    if not path.exists():
        workload = WORKLOADS[name]
        rows, width = (
            max(round(size * scale), min(size, 100))
            for size in (workload.rows, workload.width)
        )
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        table = workload.make(np.random.default_rng(1), rows, width)
        if workload.exported:
            table.write_csv(unfinished, quote_style="non_numeric")
        else:
            table.write_csv(unfinished, float_precision=6)
        unfinished.rename(path)
    with path.open("rb") as file:  # so that no contender pays for the disk
        while file.read(1 << 24):
            pass
    return path
