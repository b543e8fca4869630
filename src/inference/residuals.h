#pragma once

#include "design/block.h"
#include "linalg/matrix.h"
#include "model/model.h"

namespace basisfit {

/// Rows of the design as a fitted model sees them, each times the root of its weight.
struct WeightedResiduals {
  WeightedResiduals(const Model& model, const DesignBlock& block)
      : WeightedResiduals(model, block, Anchoring(model.basis, model.anchor)) {}
  WeightedResiduals(const Model& model, const DesignBlock& block, const Anchoring& anchored)
      : z(anchored(block.terms)), roots(arma::sqrt(block.weights)) {
    const arma::vec targets = block.targets.col(0) - model.anchor.back();
    residuals = roots % (targets - z.times(model.working_weights.data()));
  }

  MixedMatrix z;        ///< (1, working terms − anchor), not weighted.
  arma::vec roots;      ///< √v
  arma::vec residuals;  ///< √v·(y − ŷ)
};

}  // namespace basisfit
