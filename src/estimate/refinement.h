#pragma once

#include <span>
#include <vector>

#include "basis/basis.h"
#include "dataset/dataset.h"

namespace basisfit {

struct ResidualSums {
  std::vector<Quad> gradient;  ///< Σ v·r·(1, φ − anchor)
  Wide squares = 0;            ///< Σ v·r²
};

/// One pass over the training rows, in about 32 digits. The residuals r of these working weights
/// are divided by `unit`, a power of two near their size, so that products stay in range.
ResidualSums residual_sums(const Dataset& dataset, const Basis& basis,
                           std::span<const double> anchor, const std::vector<Quad>& weights,
                           double unit);

}  // namespace basisfit
