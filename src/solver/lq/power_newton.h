#pragma once

#include <memory>

#include "solver/lq/trail.h"
#include "solver/lq/weighted_ridge.h"

namespace basisfit {

/// Minimizes ‖b − A·w‖² + λ·Σ|w|^q for q > 1 by Newton's method, from its previous solution.
///
/// In the unit problem the conditions are A·x + r = b and Aᵀr = p, where pⱼ = κⱼ·|xⱼ|^(q−1) with
/// the sign of xⱼ. Above q = 2, p is a smooth function of x, and steps lower the objective. Below,
/// x is a smooth function of p, and steps raise the dual objective. Either way one variable is
/// `free`, and the other is `tied` to it by a power above 1.
class PowerNewton {
 public:
  /// Requires a nonzero column.
  PowerNewton(const UnitProblem& unit, double q);

  /// Returns whether it converged. If not, it keeps the step that came nearest.
  bool minimize(long double lambda);

  [[nodiscard]] arma::vec weights() const;
  /// ‖w‖ in the q-norm, also where the weights underflow.
  [[nodiscard]] long double norm() const;
  /// With `norm_form`, of the penalty ‖w‖ that has the same solution.
  [[nodiscard]] double df(bool norm_form) const;

 private:
  struct Step {
    arma::vec free;       ///< The change of the free variable.
    arma::vec predicted;  ///< The value that the linear model gives the tied one.
    arma::vec residual;   ///< The change of r.
    double misfit = 0;    ///< The quadratic part of the objective's change, doubled.
    double size = 0;      ///< Relative to the solution.
  };

  void set_lambda(long double lambda);
  /// The safe method, with a new factor and a line search at each step.
  bool iterate();
  /// On wide data a factor costs as much as ten steps. This corrects a good guess of r with an
  /// older one, for as long as that serves. If it fails, the solution is as it was.
  bool follow_path(arma::vec residual);
  /// The power law between the two variables, and its inverse.
  [[nodiscard]] double to_tied(arma::uword term, double free) const;
  [[nodiscard]] double to_free(arma::uword term, double tied) const;
  [[nodiscard]] arma::vec to_tied(const arma::vec& free) const;
  /// The column scales of the ridge fit that is Newton's step.
  [[nodiscard]] arma::vec scales(const arma::vec& now, const arma::vec& predicted) const;
  [[nodiscard]] Step newton_step(const arma::vec& now) const;
  [[nodiscard]] double line_search(const Step& step) const;
  /// As in `Path::optimality`.
  [[nodiscard]] double violation(const arma::vec& now) const;
  [[nodiscard]] long double weight(arma::uword term) const;
  /// The variable that stands for Aᵀr.
  [[nodiscard]] const arma::vec& correlations() const { return dual_ ? free_ : predicted_; }

  const UnitProblem* unit_;
  double q_;
  bool dual_;
  double exponent_;
  long double lambda_ = 0;  ///< Of the present solution.
  arma::vec kappa_;         ///< Cut off where a term has no effect, or its penalty none.
  arma::vec excess_;        ///< ln of the factor by which κ was lowered.
  arma::vec free_;
  arma::vec predicted_;  ///< The tied variable as the last step predicted it.
  arma::vec residual_;
  std::shared_ptr<std::vector<long double>> log_norms_ =
      std::make_shared<std::vector<long double>>();
  Trail trail_;
  std::shared_ptr<const WeightedRidge> kept_ridge_;
};

}  // namespace basisfit
