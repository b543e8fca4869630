"""scikit-learn's quickest exact logistic regression: peer_logistic.py FILE."""

import sys

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

table = pl.read_csv(sys.argv[1])
model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
model.fit(table.drop("y").to_numpy(), table["y"].to_numpy())
print("weight", *model.intercept_, *model.coef_[0], sep="\n")
