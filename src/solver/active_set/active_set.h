#pragma once

#include "solver/active_set/active_factor.h"
#include "solver/active_set/shrinkage.h"

namespace basisfit {

/// Minimizes ½‖b − A·x‖² + Σ l1ⱼ|xⱼ| + ½ Σ l2ⱼ·xⱼ² exactly, starting from its previous solution.
///
/// With the nonzero terms and their signs fixed, the objective is quadratic, and one Newton step
/// reaches its minimum. Terms that reach 0 on the way leave; then those that violate their
/// optimality condition enter. The objective falls in every round, so no set comes back.
class ActiveSet {
 public:
  explicit ActiveSet(const UnitProblem& unit);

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

  void refactor(const Shrinkage& shrinkage);
  void aim(const Shrinkage& shrinkage);
  void settle(const Shrinkage& shrinkage);
  void descend(const Shrinkage& shrinkage);
  /// Returns an inactive term's violation, and notes the term if that exceeds `tolerance`.
  double examine(const Shrinkage& shrinkage, arma::uword term, double tolerance,
                 Entries& violators) const;
  [[nodiscard]] Entries violators(const Shrinkage& shrinkage, const Terms& terms) const;
  Entries survey(const Shrinkage& shrinkage, const Terms& candidates);
  [[nodiscard]] Entries worst(const Entries& violators, arma::uword count) const;
  /// Whether x has moved so far, for its size, that the residual must be recomputed.
  [[nodiscard]] bool drifted() const;
  void admit(const Shrinkage& shrinkage, const Entries& entries);
  void exchange(const Shrinkage& shrinkage, const ActiveFactor::Entry& entry);
  /// The penalty's derivative for an active term.
  [[nodiscard]] double slope(const Shrinkage& shrinkage, arma::uword term) const;
  void nudge(arma::uword term, double change);
  void move(const arma::vec& step, double share);
  void release(const Terms& positions);
  void update_residual(arma::uword term);

  const UnitProblem* unit_;
  ActiveFactor factor_;
  arma::vec x_;
  std::vector<signed char> signs_;  ///< 0 outside the set.
  /// Updated by the moves of x rather than recomputed, so it keeps the digits that x rounds away.
  arma::vec residual_;
  arma::vec unapplied_;     ///< The moves that the residual has yet to follow.
  double travel_ = 0;       ///< The sum of all moves since the residual was computed.
  Terms watched_;           ///< The candidates that are tried first.
  arma::uword growth_ = 0;  ///< How many terms the last solution gained.
  arma::uword batch_ = 2;   ///< How many terms enter at once. It follows how many of them stay.
};

/// The ascending positions of about `count` of the highest scores. Of those that tie for the last
/// place to within `tolerance`, the earliest are taken.
Terms highest(const std::vector<double>& scores, arma::uword count, double tolerance);

/// 0, 1, … count − 1.
Terms all_terms(arma::uword count);

}  // namespace basisfit
