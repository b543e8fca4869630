#pragma once

#include <algorithm>
#include <vector>

#include "linalg/matrix.h"
#include "support/precise.h"

namespace basisfit {

/// Replaces each column by `convert` of it, which works in more digits.
template <class Convert>
void convert_columns(arma::mat& matrix, const Convert& convert) {
  for (arma::uword k = 0; k < matrix.n_cols; ++k) {
    std::ranges::copy(convert(std::vector<Wide>(matrix.begin_col(k), matrix.end_col(k))),
                      matrix.begin_col(k));
  }
}

}  // namespace basisfit
