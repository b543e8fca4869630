#pragma once

#include <algorithm>
#include <vector>

#include <utility>
#include "linalg/matrix.h"
#include "support/precise.h"

namespace basisfit {

/// Replaces each column by `convert` of it, which works in more digits.
template <class Convert>
void convert_columns(arma::mat& matrix, const Convert& convert) {
  std::vector<Wide> column;
  for (arma::uword k = 0; k < matrix.n_cols; ++k) {
    column.assign(matrix.begin_col(k), matrix.end_col(k));
    column = convert(std::move(column));
    std::ranges::copy(column, matrix.begin_col(k));
  }
}

}  // namespace basisfit
