#pragma once

#include <optional>
#include <set>
#include <vector>

#include <map>
#include <memory>
#include "inference/statistics.h"
#include "model/model.h"
#include "model/predict/predictors.h"
#include "select/paths.h"
#include "select/split_scores.h"
#include "support/messages.h"

namespace basisfit {

/// A row's prediction by the fit that left it out.
struct HeldOutPrediction {
  double value, lead;
  std::uint32_t fold;
};
/// By the row's file and line.
using HeldOutPredictions = std::map<std::pair<std::string_view, std::uint64_t>, HeldOutPrediction>;

/// Σ v·error² of a backtest at one lead, beside that of the naive forecast.
struct LeadErrors {
  Wide weight = 0, squares = 0, naive_squares = 0;

  void operator+=(const LeadErrors& more) {
    weight += more.weight;
    squares += more.squares;
    naive_squares += more.naive_squares;
  }
};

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
  // If the request wants the held-out rows.
  HeldOutPredictions held_out = {};
  std::map<double, LeadErrors> by_lead = {};  ///< In steps.
};

/// All that a request yields for one view.
struct FitResults {
  Paths paths;
  std::shared_ptr<Fit> fit;  ///< Null if none was wanted.
  BareFit bare;
  std::vector<Factorization> factorizations;  ///< What each basis's results came from.
  std::uint64_t rows = 0;                     ///< That were fitted.
  std::set<std::size_t> at_count;  ///< The inputs of smooths that use nearly all of their terms.
  Messages messages;
};

/// Null if the fit has none for this row.
const HeldOutPrediction* held_out_of(const Fit& fit, const Block& block, std::size_t row);

/// The leverage, the studentized residual and Cook's distance, after any robust weights.
/// Requires an uncertainty.
RowStatistics influence_of(const Fit& fit);

/// For a fit whose residuals have no scale.
void leave_out_uncertainty(Fit& fit);

}  // namespace basisfit
