#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "select/level_folds.h"
#include "select/split_scores.h"

namespace basisfit {

/// Folds that share a basis need no pass over the rows: each is scored by its summary, and fitted
/// from the sum of the others. Each fit has its own centring and scales, and the same λ per row;
/// with `fixed`, it has those scales and the same summed λ.
class CrossValidation {
 public:
  /// Which folds a fit is made from, beside the keys that are never held out.
  enum class TrainedOn { all_others, earlier_ones };

  /// Holds out each key from `first` on. The arguments must outlive it.
  CrossValidation(const Specification& spec, const Summaries& summaries, Key first = 0,
                  const Scaling* fixed = nullptr, TrainedOn trained_on = TrainedOn::all_others);

  /// Keeps the folds' solvers if they are small, so that a grid can be extended without starting
  /// again.
  void keep_solvers();

  /// The cross products of all folds, or null. Folds of fewer rows than terms have none of their
  /// own to add up, and take theirs off these. They must outlive it.
  void subtract_from(const Summary* total) { total_ = total; }

  /// From now on, the scores of a falling grid may end early: see `fit_until_turn`.
  void stop_past_turn() { stops_past_turn_ = true; }

  /// Returns nothing if the cross products of some training set do not keep enough digits.
  [[nodiscard]] std::optional<SplitScores> score(const std::vector<double>& lambdas,
                                                 bool with_models = false);

 private:
  class Scoring;
  using Visit = std::function<void(std::size_t fold, Summary training)>;

  /// Visits the folds from `first` up to `last` that are not done, on any thread. `others` is the
  /// sum of the rest.
  void halve(std::size_t first, std::size_t last, Summary others, const std::vector<char>& is_done,
             const Visit& visit) const;

  const Specification& spec_;
  const Scaling* fixed_;
  TrainedOn trained_on_;
  std::vector<const Summary*> folds_;
  Summary never_held_;
  Totals totals_;
  const Summary* total_ = nullptr;
  std::vector<std::unique_ptr<Estimator>> kept_;  ///< Per fold, or empty.
  std::optional<LevelFolds> level_folds_;
  bool stops_past_turn_ = false;
};

}  // namespace basisfit
