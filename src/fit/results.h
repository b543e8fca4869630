#pragma once

#include <optional>
#include <set>
#include <vector>

#include "inference/statistics.h"
#include "model/model.h"
#include "model/predict/predictors.h"
#include "select/paths.h"
#include "select/split_scores.h"
#include "support/messages.h"

namespace basisfit {

/// One model, with what is reported of it.
struct Fit {
  std::size_t basis = 0;  ///< Which of the candidates it has.
  Model model;
  Statistics statistics;
  std::vector<double> std_errors;  ///< Empty if the fit has none.
  /// What the model's uncertainty was, if a robust one has taken its place.
  std::optional<Uncertainty> classical = {};
  /// The column robust_weight, if a loss has reweighted the rows.
  RowStatistics robust_weights = {};
};

/// All that a request yields for one view.
struct FitResults {
  Paths paths;
  std::optional<Fit> fit;
  BareFit bare;
  std::vector<Factorization> factorizations;  ///< What each basis's results came from.
  std::uint64_t rows = 0;                     ///< That were fitted.
  std::set<std::size_t> at_count;  ///< The inputs of smooths that use nearly all of their terms.
  Messages messages;
};

/// The leverage, the studentized residual and Cook's distance, after any robust weights.
/// Requires an uncertainty.
RowStatistics influence_of(const Fit& fit);

/// For a fit whose residuals have no scale.
void leave_out_uncertainty(Fit& fit);

}  // namespace basisfit
