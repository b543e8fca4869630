#pragma once

#include "design/block.h"
#include "estimate/specification.h"
#include "model/level_directions.h"
#include "summary/factor.h"

namespace basisfit {

/// The weights of a category that is demeaned, which follow from those of the other terms.
///
/// A level's effect is its mean residual, times n/(n + λ) if it is shrunk. A level without training
/// rows has the effect 0, which is the average, or else that of the baseline.
class LevelEffects {
 public:
  LevelEffects(const Specification& spec, const Factor& factor, double lambda);

  /// By level. A change of the working weights has none of the target in it.
  [[nodiscard]] arma::vec of(const std::vector<double>& working, double share_of_target = 1) const;

  /// Other rows with the effects taken off, so that the other terms' weights can be scored on them.
  [[nodiscard]] Summary taken_from(const Summary& rows) const;
  /// The same for the weighted rows `z` of a block. Returns what the levels add to their leverages.
  arma::rowvec take_from(MixedMatrix& z, const DesignBlock& block) const;

  /// Makes a model of the other terms one of the whole basis.
  void complete(Model& model) const;
  /// The weights of the whole basis that give what the levels leave of this sum of the other terms.
  [[nodiscard]] std::vector<double> demeaned(const std::vector<double>& working) const {
    return layout_.completed(working, of(working, 0));
  }
  [[nodiscard]] const LevelTerms& layout() const { return layout_; }
  /// The category's terms in the whole basis.
  [[nodiscard]] const PartTerms& terms() const { return terms_; }
  /// √Σ v·(s − mean)² between the levels, where s is a sum of other terms plus a value for each of
  /// `terms()`. Of crossed categories, s must be of one alone.
  [[nodiscard]] double variation(const arma::vec& of_others, const arma::vec& by_term) const;
  [[nodiscard]] std::size_t count() const { return count_; }
  /// By level.
  [[nodiscard]] arma::vec weights() const { return by_level(seen_->weights()); }

  /// Each category's share of the degrees of freedom of all, at its last level.
  [[nodiscard]] arma::vec df_by_level(double of_all) const;

 private:
  [[nodiscard]] arma::vec by_level(const arma::vec& by_place) const;
  void complete(Uncertainty& uncertainty, std::size_t others) const;

  std::shared_ptr<const LevelMeans> seen_;  ///< The levels that had rows.
  CompactMatrix means_;
  std::shared_ptr<const LevelLinks> links_;
  double lambda_;
  arma::vec shares_;
  arma::uvec levels_;
  std::size_t input_, count_ = 0;
  PartTerms terms_;
  LevelTerms layout_;
  /// By category, the place of the level that stands for those without rows, if any.
  std::vector<std::size_t> stand_ins_;
};

}  // namespace basisfit
