"""One job with polars and scikit-learn: peer.py METHOD BASIS FILE.

Prints CSV: the chosen lambda, and the weights from the intercept on.
"""

import sys
from typing import TypeAlias

import numpy as np
import numpy.typing as npt
import polars as pl
from sklearn import linear_model, preprocessing

Array: TypeAlias = npt.NDArray[np.float64]


def terms(path: str, basis: str) -> tuple[Array, Array]:
    """The design matrix, in basisfit's order, and the target."""
    # In the small example, whole numbers come before the first decimal point.
    rows_to_infer_from = None if path.endswith("diabetes.csv") else 100
    table = pl.read_csv(path, infer_schema_length=rows_to_infer_from)
    if basis == "levels":
        table = table.to_dummies("group").drop("group_g0000")
    values = table.to_numpy()
    x, y = values[:, :-1], values[:, -1]
    if basis == "poly":
        cubic = preprocessing.PolynomialFeatures(3, include_bias=False)
        x = cubic.fit_transform(x)
    elif basis == "gaussian":
        centres, width = np.linspace(x.min(), x.max(), 100, retstep=True)
        x = np.exp(-0.5 * np.square((x - centres) / width))
    return x, y


def fit(method: str, x: Array, y: Array) -> tuple[float, float, Array]:
    """Lambda, the intercept and the weights, in the terms' own units."""
    if method == "ols":
        model = linear_model.LinearRegression(copy_X=False).fit(x, y)
        return 0, model.intercept_, model.coef_
    if method == "ridge":
        model = linear_model.RidgeCV(np.logspace(-3, 6, 100)).fit(x, y)
        return model.alpha_, model.intercept_, model.coef_
    scaler = preprocessing.StandardScaler(copy=False)
    depth = 1e-2 if x.shape[1] > x.shape[0] else 1e-4
    model = linear_model.LassoCV(eps=depth, cv=10, n_jobs=-1)
    model.fit(scaler.fit_transform(x), y)
    weights = model.coef_ / scaler.scale_
    return model.alpha_, model.intercept_ - scaler.mean_ @ weights, weights


def main() -> None:
    method, basis, path = sys.argv[1:]
    chosen, intercept, weights = fit(method, *terms(path, basis))
    print("lambda,weight")
    print("\n".join(f"{chosen},{w}" for w in [intercept, *weights]))


if __name__ == "__main__":
    main()
