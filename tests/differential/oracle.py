"""Penalized regression from the normal equations, in so many digits that rounding plays no part."""
from dataclasses import dataclass
from decimal import Decimal, getcontext

# Squared powers of an outlier take up to 200 digits, which leaves more than 100.
getcontext().prec = 320
NOTHING = Decimal("1e-240")
ZERO = Decimal(0)


def dot(a, b):
    return sum((x * y for x, y in zip(a, b)), ZERO)


def cross_products(rows, weights):
    columns = list(zip(*rows))
    weighted = [[v * x for v, x in zip(weights, column)] for column in columns]
    return [[dot(a, b) for b in columns] for a in weighted]


def inverse(matrix, terms, tolerance=NOTHING):
    """Gauss–Jordan on these rows and columns. One that earlier ones determine is left at 0."""
    work = {i: {j: matrix[i][j] for j in terms} for i in terms}
    kept = []
    for k in terms:
        pivot = work[k][k]
        if pivot <= tolerance * matrix[k][k]:
            continue
        kept.append(k)
        work[k][k] = Decimal(1)
        work[k] = {j: cell / pivot for j, cell in work[k].items()}
        for i in terms:
            if i != k:
                factor, work[i][k] = work[i][k], ZERO
                work[i] = {j: cell - factor * work[k][j] for j, cell in work[i].items()}
    return {i: {j: work[i][j] for j in kept} for i in kept}


@dataclass
class Solution:
    weights: list
    covariance: dict  # (ZᵀZ + the ridge)⁻¹ over the terms that are in the fit
    dropped: set  # the terms that others determine
    is_unique: bool
    penalty: Decimal


def minimize(products, terms, l1, l2):
    """Minimizes RSS + Σ l1ⱼ|wⱼ| + Σ l2ⱼwⱼ². The last row and column of `products` are y's."""
    size = len(products) - 1
    hessian = [[cell + (l2[i] if i == j else 0) for j, cell in enumerate(row[:size])]
               for i, row in enumerate(products[:size])]
    smooth = [j for j in terms if l1[j] == 0]
    # The free terms are eliminated first, as basisfit does.
    covariance = inverse(hessian, sorted(smooth, key=lambda j: l2[j] > 0))
    dropped = set(smooth) - set(covariance)
    weights = [ZERO] * size
    for i, row in covariance.items():
        weights[i] = sum(cell * products[j][size] for j, cell in row.items())
    is_unique = True
    if len(smooth) < len(terms):
        is_unique = search_signs(hessian, products[size], weights, list(covariance),
                                 [j for j in terms if l1[j] > 0], l1)
    penalty = sum(a * abs(w) + b * w * w for a, b, w in zip(l1, l2, weights))
    return Solution(weights, covariance, dropped, is_unique, penalty)


def search_signs(hessian, target, weights, smooth, candidates, l1):
    """Lets one term enter at a time, and one leave where it reaches 0. True if w is unique."""
    for j in candidates:
        hessian[j][j] *= 1 + Decimal("1e-200")  # lets dependent terms trade places
    signs = {}
    while True:
        pulls = {j: 2 * (target[j] - dot(hessian[j], weights)) / l1[j] for j in candidates}
        outside = [j for j in candidates if j not in signs and abs(pulls[j]) > 1 + Decimal("1e-40")]
        if not outside:
            tied = smooth + [j for j in candidates if abs(pulls[j]) > 1 - Decimal("1e-9")]
            # Among terms that agree to ten digits, the last bits of the data make the choice.
            return len(inverse(hessian, tied, Decimal("1e-20"))) == len(tied)
        entering = max(outside, key=lambda j: abs(pulls[j]))
        signs[entering] = 1 if pulls[entering] > 0 else -1
        while True:
            goal = {i: sum(cell * (target[j] - signs.get(j, 0) * l1[j] / 2)
                           for j, cell in row.items())
                    for i, row in inverse(hessian, smooth + list(signs)).items()}
            shares = {j: weights[j] / (weights[j] - goal[j])
                      for j, sign in signs.items() if sign * goal[j] < 0}
            share = min(shares.values(), default=1)
            for j, end in goal.items():
                weights[j] += share * (end - weights[j])
            if not shares:
                break
            leaving = min(shares, key=shares.get)
            weights[leaving] = ZERO
            del signs[leaving]
