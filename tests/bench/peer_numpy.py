"""Polars and the normal equations: peer_numpy.py ols linear FILE.

The quickest way in Python, at the price of half the digits on hard data. It
imports nothing else, as scikit-learn's start alone would double its time.
Prints CSV: the weights from the intercept on.
"""

import sys

import numpy as np
import polars as pl


def main() -> None:
    values = pl.read_csv(sys.argv[3]).to_numpy(writable=True)
    means = values.mean(axis=0)
    values -= means
    products = values.T @ values
    slopes = np.linalg.solve(products[:-1, :-1], products[:-1, -1])
    print("weight", means[-1] - means[:-1] @ slopes, *slopes, sep="\n")


if __name__ == "__main__":
    main()
