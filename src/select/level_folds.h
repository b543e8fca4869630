#pragma once

#include <optional>
#include <span>
#include <vector>
#include "select/split_scores.h"
#include "solver/level_lasso.h"

namespace basisfit {

/// A shortcut for ridge, the lasso and the elastic net where most terms are the levels of one
/// category. Those do not overlap, so a fold needs no factor of all terms.
class LevelFolds {
 public:
  /// Nothing unless it suits. The specification must outlive it.
  static std::optional<LevelFolds> of(const Specification& spec,
                                      std::span<const Summary* const> folds);

  struct Scored {
    BareFit fit;
    bool lacks_levels;
  };
  /// The fit to all other folds, scored on this one. Nothing if it would not keep enough digits.
  [[nodiscard]] std::optional<Scored> score(std::size_t fold, const std::vector<double>& lambdas,
                                            bool with_model) const;

 private:
  LevelFolds(const Specification& spec, const PartTerms& category,
             std::span<const Summary* const> folds);
  /// A factor that has the right means and spreads, and nothing else.
  [[nodiscard]] Factor margins_of(const LevelProducts& products) const;

  const Specification* spec_;
  arma::uvec levels_, others_;  ///< Their columns. The others end with the target.
  arma::vec shift_;
  std::vector<LevelProducts> folds_;
  double weight_ = 0;
};

}  // namespace basisfit
