#pragma once

#include "linalg/matrix.h"

namespace basisfit {

/// The cross products of rows [Z, y] that each lie in at most one level of a category. The levels'
/// own block is diagonal, and equals the first row of `border`, as Z starts with the constant.
struct LevelProducts {
  arma::mat head;    ///< [Z, y]ᵀ·[Z, y]
  arma::mat border;  ///< The sum of [Z, y] over each level, a column for each.

  void operator+=(const LevelProducts& more) {
    head += more.head;
    border += more.border;
  }
  /// ‖y − Z·w − a‖², where a row takes its level's weight a.
  [[nodiscard]] double squares(const arma::vec& w, const arma::vec& a) const;
};

/// Minimizes ½‖y − Z·w − a‖² + Σ l1·|weight| + ½ Σ l2·weight², at a cost in proportion to the
/// levels.
///
/// Given w, each level's weight is its mean residual, soft-thresholded. What is left of the
/// objective is quadratic in w for as long as no level changes its sign, so Newton's method ends
/// exactly.
class LevelLasso {
 public:
  explicit LevelLasso(const LevelProducts& products);

  /// False unless the variation within levels determines w and the residual to 9 digits.
  [[nodiscard]] bool is_well_conditioned() const;

  /// Of some weights. A level without rows gets weight 0.
  struct Penalties {
    arma::vec l1, l2;
  };
  /// Starts from the last solution. Returns false if it does not settle.
  bool minimize(const Penalties& of_terms, const Penalties& of_levels);

  [[nodiscard]] const arma::vec& weights() const { return w_; }
  [[nodiscard]] const arma::vec& level_weights() const { return levels_.weights; }
  /// As `Path::optimality`.
  [[nodiscard]] double optimality() const { return optimality_; }

 private:
  /// The best weights of the levels for some w, and the objective there.
  struct Levels {
    arma::vec weights, residual_sums;
    double objective = 0;
  };
  [[nodiscard]] Levels levels_at(const arma::vec& w, const Penalties& of_terms,
                                 const Penalties& of_levels) const;
  [[nodiscard]] arma::mat hessian(const Penalties& of_terms, const Penalties& of_levels) const;
  /// Minus the gradient in w, without the L1 part.
  [[nodiscard]] arma::vec descent(const Penalties& of_terms) const;

  arma::vec counts_, norms_;
  arma::mat means_, within_;
  arma::vec w_;
  Levels levels_;
  double optimality_ = 0;
};

}  // namespace basisfit
