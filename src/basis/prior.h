#pragma once

#include "linalg/matrix.h"

namespace basisfit {

/// A Gaussian prior on the weights w of one part, with some scales λₖ that are left open.
///
/// In the coordinates u, where w = axes·u, the uⱼ are independent. The precision of uⱼ is
/// Σₖ λₖ·precisions(j, k) / σ². Where that row is 0 the prior is flat, as for a smooth's straight
/// line.
struct PartPrior {
  arma::mat axes;  ///< Empty if u is w.
  arma::mat precisions;
  arma::mat constraints = {};  ///< A row c for each condition c·w ≥ 0.
  std::size_t first = 0;       ///< The part's first term in its basis.

  [[nodiscard]] arma::span terms() const {
    return arma::span(first, first + precisions.n_rows - 1);
  }
};

}  // namespace basisfit
