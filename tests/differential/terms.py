"""The terms of each basis, from their definitions in docs/bases.md."""
import math
import re


def quantile(ordered, share):
    place = share * (len(ordered) - 1)
    below = min(int(place), len(ordered) - 2)
    return ordered[below] + (place - below) * (ordered[below + 1] - ordered[below])


def b_spline(knots, first, degree, x):
    """By Cox and de Boor. The last stretch includes its end."""
    if degree == 0:
        low, high = knots[first], knots[first + 1]
        return float(low <= x < high or low < x == high == knots[-1])
    total = 0.0
    if (width := knots[first + degree] - knots[first]) > 0:
        total += (x - knots[first]) / width * b_spline(knots, first, degree - 1, x)
    if (width := knots[first + degree + 1] - knots[first + 1]) > 0:
        total += (knots[first + degree + 1] - x) / width * b_spline(knots, first + 1, degree - 1, x)
    return total


def defined_term(name, problem):
    """None for rbf, whose centres k-means finds, and where ties leave a spline undefined."""
    if name.startswith("g="):
        return [float(level == name[2:]) for level in problem.columns["g"]]
    match = re.fullmatch(r"(x\d):([a-z]+)(\d+)", name)
    if not match:
        return None
    values, kind, k = problem.columns[match[1]], match[2], int(match[3])
    flags = dict(zip(problem.basis[::2], problem.basis[1::2]))
    count, low, high = int(flags["--count"]), min(values), max(values)
    if kind in ("sin", "cos"):
        period = float(flags["--period"])
        wave = getattr(math, kind)
        return [wave(2 * math.pi * k * math.fmod(x, period) / period) for x in values]
    if kind == "spline":
        ordered = sorted(values * problem.repeats)
        inner = [quantile(ordered, j / (count - 2)) for j in range(1, count - 2)]
        if len({low, *inner, high}) < count - 1:
            return None
        return [b_spline([low] * 4 + inner + [high] * 4, k, 3, x) for x in values]
    if low == high:
        return None
    distances = [(x - low) / (high - low) * (count - 1) - (k - 1) for x in values]
    return [math.exp(-d * d / 2) if kind == "gauss" else 1 / (1 + math.exp(-d)) for d in distances]


def first_wrong_term(design, problem):
    for name, cells in design.items():
        for printed, value in zip(cells, defined_term(name, problem) or []):
            if abs(float(printed) - value) > 1e-9:
                return name
    return None
