#pragma once

#include "estimate/objective.h"
#include "inference/sandwich/sandwich.h"
#include "loss/loss.h"
#include "model/predict/predictor.h"
#include "select/search.h"

namespace basisfit {

/// The setting in which the candidate bases differ, such as the degree. Empty if there is one.
struct Sweep {
  std::string key;
  std::vector<double> values;
};

/// What is asked about a fit's uncertainty.
struct InferenceRequest {
  std::optional<SandwichRequest> sandwich;
  bool is_classical = false;  ///< Whatever the residuals show.
  std::optional<Interval> interval;
  std::optional<double> horizon;  ///< Of a backtest.
  bool shows_errors = false;      ///< Standard errors or tests are written.
  bool wants_scores = false;      ///< All statistics, also those that take a pass over the rows.
  bool wants_parts = false;
  bool wants_overview = false;  ///< The parts, if they are many or have priors.
  bool wants_influence = false;
  bool wants_held_out = false;

  [[nodiscard]] bool is_conformal() const {
    return interval && interval->of == Interval::Of::conformal;
  }
};

struct FitRequest {
  Objective objective;
  Search search;
  Sweep sweep;
  InferenceRequest inference;
  std::optional<std::size_t> folds;     ///< If the user named a number.
  const Loss* loss = losses().front();  ///< The schema's, or the squared one for a single round.
  std::vector<std::string> flags;       ///< For the model's record.
  bool wants_paths = false;             ///< Weights and statistics at every λ.
  bool wants_path_models = false;       ///< And a model to predict with.
  bool wants_fit = false;               ///< One model. With several λ or bases, needs a criterion.
  bool may_suggest_family = false;      ///< The user has not named one.
  bool has_instruments = false;

  bool is_bare = false;  ///< A `BareFit` of the only basis takes the place of both.
  /// The total weight of the rows that λ was stated for, if these are a split of them.
  std::optional<double> whole_weight;

  /// For a bare fit of the same objective.
  [[nodiscard]] FitRequest bare(std::vector<double> lambdas, bool with_model) const;

  /// For a model of the same objective with its classical uncertainty, and nothing else.
  [[nodiscard]] FitRequest only_model(std::vector<double> lambdas) const;

  /// True if each λ has rounds of its own, and not the working rows of the search's pilot.
  [[nodiscard]] bool takes_rounds() const { return loss->reweighs() && !search.pilot; }
  [[nodiscard]] Demeaning demeaning(const RowRules& rules) const;

  /// True if it takes more than the one pass that summarizes the rows.
  [[nodiscard]] bool reads_rows_again(const RowRules& rules) const;

  [[nodiscard]] bool may_extend_grid() const {
    return wants_fit && search.lambdas.empty() && objective.is_penalized() && !objective.prior;
  }
};

/// A usage error for what priors, absorbed levels or the loss cannot go with.
void require_compatible(const Basis& basis, const FitRequest& request);

}  // namespace basisfit
