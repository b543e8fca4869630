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
      : z(anchored(block.terms)),
        fitted(z.times(model.working_weights.data())),
        roots(roots_of(block.weights)) {
    residuals = roots % (block.targets.col(0) - model.anchor.back() - fitted);
  }

  MixedMatrix z;        ///< (1, working terms − anchor), not weighted.
  arma::vec fitted;     ///< ŷ less the target's anchor
  arma::vec roots;      ///< √v
  arma::vec residuals;  ///< √v·(y − ŷ)
};

}  // namespace basisfit
