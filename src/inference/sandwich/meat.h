#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "dataset/dataset.h"
#include "inference/residuals.h"
#include "support/messages.h"

namespace basisfit {

// A sandwich is the covariance Dᵀ·M·D. The rows of D are the directions of least squares, in which
// the design is orthonormal: Σ v·g·gᵀ plus any priors is I, for g = D·z.
// A row's score is v·(y − ŷ)·g, and the meat M estimates the covariance of the sum of all scores.
// Each kind of meat has a file of its own.

/// A fit, and the rows that it was fitted to. Their v includes any weights that a loss gave them.
struct Sandwich {
  const Dataset& dataset;
  const Model& model;
  arma::mat directions;  ///< D
  double rows, df;
  bool has_priors;
  Anchoring anchored = {model.basis, model.anchor};

  /// √v·g, with a column per row.
  [[nodiscard]] arma::mat orthonormal(const WeightedResiduals& block) const {
    arma::mat g = block.z.transposed_product(directions);
    g.each_row() %= block.roots.t();
    return g;
  }
  /// The weighted residuals over σ, whose squares stay in range.
  [[nodiscard]] arma::rowvec scaled_residuals(const WeightedResiduals& block) const {
    const double sigma = model.uncertainty.value().sigma;
    return block.residuals.t() / (sigma > 0 ? sigma : 1);
  }
  /// Each row's score over σ, in a column.
  [[nodiscard]] arma::mat scores(const DesignBlock& block) const {
    const WeightedResiduals weighted(model, block, anchored);
    arma::mat g = orthonormal(weighted);
    g.each_row() %= scaled_residuals(weighted);
    return g;
  }
};

struct Meat {
  arma::mat matrix;  ///< M/σ²
  double freedom;    ///< Of Student's t.
  std::string name;  ///< "clustered by firm (11 clusters)"
  /// The parts of a category whose levels each lie within one cluster: absorbed ones, and the
  /// others if the fit has priors.
  std::vector<PartTerms> nested = {};
};

/// White's HC0 to HC3: each row may have a variance of its own.
Meat white_meat(const Sandwich& fit, int variant);

/// Newey and West's: rows up to `lag` apart may also be correlated.
Meat newey_west_meat(const Sandwich& fit, std::optional<std::uint64_t> lag);

/// Rows that share a value of one of the dataset's cluster columns may be correlated in any way.
Meat cluster_meat(const Sandwich& fit);

}  // namespace basisfit
