"""What basisfit should print for a problem, by the definitions in docs/models.md."""
import re
from decimal import Decimal

from oracle import NOTHING, ZERO, cross_products, dot, minimize

L1_SHARE = {"ols": 0, "ridge": 0, "prior": 0, "lasso": 1, "elastic-net": Decimal("0.5")}


def exact_term(name, printed, problem):
    """Powers are recomputed without rounding. Other terms are the doubles that design prints."""
    factors = [re.fullmatch(r"(x\d)(?:\^(\d+))?", factor) for factor in name.split("*")]
    if not all(factors):
        return [Decimal(float(cell)) for cell in printed]
    values = [Decimal(1)] * problem.rows
    for factor in factors:
        values = [value * Decimal(x) ** int(factor[2] or 1)
                  for value, x in zip(values, problem.columns[factor[1]])]
    return values


class Expected:
    def __init__(self, problem, design):
        """`design` maps each term's name to its column, and ends with the target."""
        self.problem = problem
        self.names = ["(intercept)", *design][:-1]
        terms = [exact_term(name, design[name], problem) for name in self.names[1:]]
        target = map(Decimal, problem.columns["y"])
        self.rows = list(zip([Decimal(1)] * problem.rows, *terms, target))
        self.row_weights = [Decimal(v) * problem.repeats for v in problem.columns["v"]]
        self.products = cross_products(self.rows, self.row_weights)
        self.fit = self.solve(self.products, self.scales(self.products), 1)
        self.dropped = set(self.fit.dropped)
        self.rss = self.squared_error(self.fit, range(problem.rows))
        self.validation_mse = self.validate()

    def is_penalized(self, term):
        if self.problem.solver == "ols":
            return False
        if term == 0:
            return self.problem.intercept == "penalized"
        name = self.names[term]
        return not (self.problem.unpenalized and name.startswith("x1") and "x2" not in name)

    def scales(self, products):
        def sd(j):
            variance = products[j][j] - products[0][j] ** 2 / products[0][0]
            return (variance / products[0][0]).sqrt() if variance > NOTHING * products[j][j] else 0

        return [sd(j) if self.problem.standardize and j > 0 and self.is_penalized(j) else 1
                for j in range(len(self.names))]

    def solve(self, products, scales, share):
        alpha = L1_SHARE[self.problem.solver]
        strengths = [Decimal(self.problem.strength) * share if self.is_penalized(j) else ZERO
                     for j in range(len(scales))]
        first = 1 if self.problem.intercept == "none" else 0
        return minimize(products, [j for j in range(first, len(scales)) if scales[j] > 0],
                        [alpha * strength * s for strength, s in zip(strengths, scales)],
                        [(1 - alpha) * strength * s * s for strength, s in zip(strengths, scales)])

    def squared_error(self, fit, rows, row_of=None):
        row_of = row_of or self.rows.__getitem__
        return sum(self.row_weights[i] * (self.rows[i][-1] - dot(fit.weights, row_of(i))) ** 2
                   for i in rows)

    def held_row(self, i, rest, products):
        """A level that the other rows lack gets their mean of each indicator."""
        levels = self.problem.columns.get("g")
        if not levels or any(levels[k] == levels[i] for k in rest):
            return self.rows[i]
        return [products[0][j] / products[0][0] if name.startswith("g=") else self.rows[i][j]
                for j, name in enumerate(self.names)]

    def validate(self):
        """cv_mse or loo_mse; None if it is not asked for, or depends on a choice among equals."""
        if self.problem.validation == "none":
            return None
        by_row = self.problem.validation == "loo"
        labels = range(self.problem.rows) if by_row else self.problem.columns["fold"]
        total, is_unique = ZERO, True
        for label in set(labels):
            held = [i for i, own in enumerate(labels) if own == label]
            rest = [i for i, own in enumerate(labels) if own != label]
            products = cross_products([self.rows[i] for i in rest],
                                      [self.row_weights[i] for i in rest])
            fit = self.solve(products, self.scales(self.products if by_row else products),
                             1 if by_row else products[0][0] / self.products[0][0])
            total += self.squared_error(fit, held, lambda i: self.held_row(i, rest, products))
            is_unique = is_unique and fit.is_unique
            # Any other term may be dependent in one fold, and lost to rounding in another.
            self.dropped |= {j for j in fit.dropped if all(row[j] in (0, 1) for row in self.rows)}
        return total / self.products[0][0] if is_unique else None

    def noise_variance(self):
        """σ², or None where basisfit gives no standard errors."""
        freedom = self.problem.rows * self.problem.repeats - len(self.fit.covariance)
        if self.problem.solver == "prior":
            return Decimal(1)
        return self.rss / freedom if self.problem.solver == "ols" and freedom > 0 else None

    def leverage(self, row):
        return sum(row[i] * cell * row[j]
                   for i, cells in self.fit.covariance.items() for j, cell in cells.items())
