#pragma once

#include "solver/active_set/active_factor.h"
#include "solver/active_set/rounded_columns.h"
#include "solver/active_set/shrinkage.h"

namespace basisfit {

/// Minimizes ½‖b − A·x‖² + Σ l1ⱼ|xⱼ| + ½ Σ l2ⱼ·xⱼ² exactly, starting from its previous solution.
///
/// With the nonzero terms and their signs fixed, the objective is quadratic, and one Newton step
/// reaches its minimum. Terms that reach 0 on the way leave; then those that violate their
/// optimality condition enter. The objective falls in every round, so no set comes back.
class ActiveSet {
 public:
  /// `rounded` may be null. It makes the search for violators quicker.
  ActiveSet(const UnitProblem& unit, const RoundedColumns* rounded);

  /// Only `candidates`, which must ascend, may enter.
  void minimize(const Shrinkage& shrinkage, const Terms& candidates);

  /// The nonzero terms, and in the same order their x.
  [[nodiscard]] const Terms& terms() const { return factor_.terms(); }
  [[nodiscard]] arma::vec values() const;
  [[nodiscard]] bool contains(arma::uword term) const { return signs_[term] != 0; }
  [[nodiscard]] const ActiveFactor& factor() const { return factor_; }
  [[nodiscard]] const arma::vec& residual() const { return residual_; }

  /// A violation up to this size is rounding error.
  [[nodiscard]] double tolerance() const;
  /// So is an x up to this size.
  [[nodiscard]] double negligible() const;

 private:
  using Entries = std::vector<ActiveFactor::Entry>;

  /// Builds the factor anew, for this penalty's diagonal.
  void refactor(const Shrinkage& shrinkage);
  /// Sets the Newton equation's right-hand side to minus the gradient in the active terms.
  void update_gradient(const Shrinkage& shrinkage);
  /// Afterwards x is the minimum over the terms that are still active, to rounding error.
  void minimize_on_set(const Shrinkage& shrinkage);
  /// Steps to the minimum over the active terms, dropping those that reach 0 on the way.
  void take_newton_steps(const Shrinkage& shrinkage);

  /// The optimality (KKT) condition of an inactive term is |aⱼᵀr| ≤ l1ⱼ.
  struct KktScan {
    Terms inactive;
    std::vector<double> violations;  ///< Of each; negative where the condition holds.
    Entries violators;               ///< Those whose violation is more than rounding error.
  };
  [[nodiscard]] KktScan scan_kkt(const Shrinkage& shrinkage, Terms terms) const;
  /// The violators among all candidates. It also notes the terms that are nearest to violating.
  Entries scan_candidates(const Shrinkage& shrinkage, const Terms& candidates);
  [[nodiscard]] Entries worst(const Entries& violators, arma::uword count) const;

  /// Makes those entries active, at x = 0, whose columns do not depend on the active ones.
  void add_terms(const Shrinkage& shrinkage, const Entries& entries);
  /// Lets a term whose column does depend on them replace one, if that lowers the penalty.
  void swap_in_dependent(const Shrinkage& shrinkage, const ActiveFactor::Entry& entry);
  /// Sets the terms at these ascending positions to exactly 0, and makes them inactive.
  void drop_terms(const Terms& positions);

  /// The penalty's derivative for an active term.
  [[nodiscard]] double slope(const Shrinkage& shrinkage, arma::uword term) const;
  /// x += share·step. The residual follows only at `update_residual`.
  void take_step(const arma::vec& step, double share);
  void change_x(arma::uword term, double change);
  void update_residual(arma::uword term);
  /// Whether x has moved so far, for its size, that the residual's updates have lost digits.
  [[nodiscard]] bool residual_is_stale() const;

  const UnitProblem* unit_;
  const RoundedColumns* rounded_;
  ActiveFactor factor_;
  arma::vec x_;
  std::vector<signed char> signs_;  ///< 0 outside the set.
  /// Updated by the moves of x rather than recomputed, so it keeps the digits that x rounds away.
  arma::vec residual_;
  arma::vec pending_moves_;     ///< The moves that the residual has yet to follow.
  double total_movement_ = 0;   ///< The sum of all moves since the residual was computed.
  Terms near_violators_;        ///< The candidates that are tried first.
  arma::uword growth_ = 0;      ///< How many terms the last solution gained.
  arma::uword batch_size_ = 2;  ///< How many terms enter at once. It follows how many of them stay.
};

/// The ascending positions of about `count` of the highest scores. Of those that tie for the last
/// place to within `tolerance`, the earliest are taken.
Terms highest(const std::vector<double>& scores, arma::uword count, double tolerance);

}  // namespace basisfit
