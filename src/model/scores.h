#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "dataset/dataset.h"
#include "model/predictor.h"

namespace basisfit {

/// How well a model predicts some rows. Errors are on the scale that was fitted, and the means
/// count each row by its weight.
struct Scores {
  std::uint64_t rows = 0;
  Wide mse = NAN, mae = NAN;
  Wide r2 = NAN;        ///< About these rows' own mean.
  Wide coverage = NAN;  ///< The share of the rows that lie within their interval.
};

/// One pass over the test rows that have a target.
Scores score_test_rows(const Dataset& dataset, const Predictor& predictor);

}  // namespace basisfit
