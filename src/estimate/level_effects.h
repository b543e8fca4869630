#pragma once

#include "design/block.h"
#include "estimate/specification.h"
#include "model/model.h"
#include "summary/factor.h"

namespace basisfit {

/// The weights of a category that is demeaned, which follow from those of the other terms.
///
/// A level's effect is its mean residual, times n/(n + λ) if it is shrunk. A level without training
/// rows has the effect 0, which is the average, or else that of the baseline. The levels of crossed
/// categories share one numbering, each category's after those of the one before.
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
    return completed(working, of(working, 0));
  }
  /// One number per term of the whole basis, from those of the other terms and of each level.
  [[nodiscard]] std::vector<double> inserted(std::vector<double> others,
                                             const arma::vec& by_level) const;
  /// The category's terms in the whole basis.
  [[nodiscard]] const PartTerms& terms() const { return terms_; }
  /// √Σ v·(s − mean)² between the levels, where s is a sum of other terms plus a value for each of
  /// `terms()`. Of crossed categories, s must be of one alone.
  [[nodiscard]] double variation(const arma::vec& of_others, const arma::vec& by_term) const;
  [[nodiscard]] std::size_t count() const { return count_; }
  /// By level.
  [[nodiscard]] arma::vec weights() const { return by_level(means_->weights()); }

  /// Each category's share of the degrees of freedom of all, at its last level.
  [[nodiscard]] arma::vec df_by_level(double of_all) const;

 private:
  [[nodiscard]] arma::vec by_level(const arma::vec& by_place) const;
  [[nodiscard]] std::vector<double> completed(std::vector<double> weights,
                                              const arma::vec& effects) const;
  void complete(Uncertainty& uncertainty, std::size_t others) const;

  struct Category {
    std::size_t first, count;  ///< Its levels.
    bool has_baseline;         ///< The first has no term.
    std::size_t stand_in;  ///< The place of the level that stands for those without rows, if any.

    [[nodiscard]] arma::span levels() const { return arma::span(first, first + count - 1); }
    [[nodiscard]] std::size_t terms() const { return count - (has_baseline ? 1 : 0); }
  };

  std::shared_ptr<const LevelMeans> means_;
  std::shared_ptr<const LevelLinks> links_;
  double lambda_;
  arma::vec shares_;
  arma::uvec levels_;
  std::size_t input_, count_ = 0;
  PartTerms terms_;
  std::vector<Category> categories_;
};

}  // namespace basisfit
