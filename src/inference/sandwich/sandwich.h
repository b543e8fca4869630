#pragma once

#include <cstdint>
#include <optional>

#include "dataset/dataset.h"
#include "inference/reweighting.h"
#include "inference/statistics.h"
#include "model/model.h"
#include "support/messages.h"

namespace basisfit {

/// Which covariance takes the place of the classical one.
struct SandwichRequest {
  enum class Kind { white, newey_west, autoregressive, clusters, cr1, quantile };

  Kind kind = Kind::white;
  int variant = 0;                        ///< Of White's: 0 to 3.
  std::optional<std::uint64_t> lag = {};  ///< Of Newey and West's.
  double autocorrelation = 0;             ///< Of the residuals, for an autoregressive one.
};

/// What the instruments leave of the endogenous terms. A row's score is of its terms less that.
struct FirstStageResiduals {
  arma::uvec terms;
  std::function<arma::mat(const DesignBlock&)> of;  ///< A row for each of those terms.
};

/// A fit whose uncertainty is still the inverse Hessian of its last round of least squares.
struct SandwichedFit {
  Dataset rows;  ///< With their own weights.
  const Model& model;
  const Statistics& statistics;
  const Reweighted* reweighted;  ///< Null under the squared loss.
  bool has_priors;
  const FirstStageResiduals* first_stages = nullptr;
};

/// The covariance bread·meat·bread, from a few more passes over the rows.
Uncertainty sandwich_uncertainty(const SandwichedFit& fitted, const SandwichRequest& request);

}  // namespace basisfit
