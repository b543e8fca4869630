#pragma once

#include <memory>
#include <span>
#include <vector>

#include "basis/basis.h"
#include "design/block.h"
#include "summary/summary.h"

namespace basisfit {

/// How much is worked out about a solution.
enum class Outputs {
  predictor,  ///< Its working weights and optimality: all that a fold needs.
  everything,
};

/// The solution for one set of rows at one λ.
struct Estimate {
  std::shared_ptr<const arma::vec> anchor;
  std::vector<double> working;
  std::vector<std::size_t> kept;  ///< The terms to fit again, if the objective is relaxed.
  double optimality = 0;
  /// How far rounding errors may have moved its results, relative to their size.
  double rounding_error = 0;
  /// Σ v·(y − ŷ)² on rows that were held out, and how far rounding errors may have moved that.
  Wide held_out = 0, held_out_error = 0;

  std::vector<double> printed;
  double df = 0;
  Wide rss = 0;
  Wide objective = 0;  ///< In the convention that was asked for.
  Wide penalty = 0;    ///< What λ·P and the priors add to the RSS.
};

/// Weight vectors dᵢ whose fitted values Z·dᵢ are orthonormal. Least squares is Σ projectionᵢ·dᵢ,
/// and ridge shrinks each part by sᵢ²/(sᵢ² + λ).
struct Axes {
  arma::mat directions;
  arma::vec s;  ///< Infinite where nothing is penalized.
  arma::vec projection;
};

class AbsentLevels;

/// The rows that a fit is scored on. Either may be null.
struct TestRows {
  const Summary* summary = nullptr;
  const AbsentLevels* absent = nullptr;  ///< The levels that they have, and the fit has not seen.
};

/// Sets `held_out` of estimates with one anchor.
void score_on(const TestRows& rows, std::span<Estimate> estimates);

}  // namespace basisfit
