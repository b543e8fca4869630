#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "fit/data/summarized_data.h"
#include "select/cross_validation.h"
#include "select/held_out.h"

namespace basisfit {

/// Scores one basis on rows that its fits have not seen: by folds, or by a backtest.
///
/// Each split is a view, and is fitted like any other. Splits that can share the basis take a
/// shortcut, and are fitted from their summaries.
class Validation {
 public:
  /// `whole` fits all the rows. The arguments must outlive it.
  Validation(const SummarizedData& data, std::size_t basis, const Estimator& whole,
             const FitRequest& request);

  /// Returns nothing if the shortcut's cross products do not keep enough digits. If only the best λ
  /// is wanted, the scores may end soon after it.
  [[nodiscard]] std::optional<SplitScores> score(const std::vector<double>& lambdas,
                                                 bool with_models = false);

  /// Shows the held-out predictions at one λ.
  void predict(double lambda, const HeldOutVisit& visit);

 private:
  /// True if the earliest window of a backtest learns the same basis as all rows. Sharing it then
  /// tells no window of the future.
  [[nodiscard]] bool windows_share_basis(const View& one, const Window& earliest) const;

  /// Calls `visit` for each split. What they say is passed on in their order, as is the first
  /// error.
  void for_each_split(const std::function<void(std::size_t)>& visit) const;

  const View* whole_;
  const Summaries* folds_;
  /// With a fold for each window, after one for the earlier rows.
  std::optional<Dataset> by_window_;
  Summaries windows_;
  FitRequest request_;  ///< For the splits.
  std::optional<CrossValidation> shortcut_;
  std::vector<std::optional<View>> splits_;
  bool splits_share_basis_ = false;
  /// Of a single λ, whose held-out predictions will be asked for.
  bool keeps_models_;
  std::optional<SplitScores> kept_;
  std::optional<std::pair<double, SplitScores>>
      predicting_;                      ///< The models of the latest `predict`, and their λ.
  std::vector<std::uint32_t> numbers_;  ///< Of each split, as a `HeldOutRow` has it.
};

}  // namespace basisfit
