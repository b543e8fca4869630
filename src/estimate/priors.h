#pragma once

#include "estimate/coordinates.h"
#include "estimate/estimate.h"
#include "solver/reml.h"

namespace basisfit {

/// How the scales of the priors are searched for.
struct ScaleSearchRule {
  double tolerance = 1e-9;  ///< As for `solve_mixed`. If it is infinite, they stay at their start.
  arma::vec start = {};     ///< The `log_scales` of a like fit, or empty.
};

/// The Gaussian priors of a basis's parts, at the scales that maximize the evidence.
///
/// At those scales a prior is some more rows of least squares, each with the target 0. So this
/// class finds no weights: it adds those rows to the factor.
class Priors {
 public:
  Priors(const Specification& spec, const std::shared_ptr<const Factor>& factor,
         const ScaleSearchRule& rule);

  [[nodiscard]] Factor added_to_factor() const;

  /// Takes their rows out of the RSS and the df of an estimate from that factor.
  void discount(Estimate& estimate, Outputs outputs) const;

  [[nodiscard]] double noise_sd() const;
  /// The prior variance over σ² of a term that is shrunk on its own.
  [[nodiscard]] double prior_variance(std::size_t term) const;
  /// Only the sum over a part means anything.
  [[nodiscard]] arma::vec df_by_term() const;
  [[nodiscard]] const MixedSolution& solution() const { return solution_; }
  /// ln λ of each scale, in the terms' own units.
  [[nodiscard]] arma::vec log_scales() const { return solution_.log_lambdas + log_units_; }
  [[nodiscard]] bool is_constrained() const;
  /// The terms without a prior that the others of that kind determine.
  [[nodiscard]] std::vector<std::size_t> dropped() const;
  /// The relations for which an axis was dropped, unless they lie within one prior.
  [[nodiscard]] const std::vector<Dependence>& dependences() const { return dependences_; }

 private:
  /// Each column from that of a term to that of an axis, of a size near 1.
  [[nodiscard]] arma::mat along_axes(arma::mat columns) const;
  /// From weights on some axes to weights on the terms, in each column.
  [[nodiscard]] arma::mat on_terms(const arma::mat& weights, const arma::uvec& axes) const;

  void choose_units();
  /// Returns how many of the kept axes have a flat prior.
  std::size_t drop_dependent(const arma::mat& products);
  /// From weights on all axes whose sum is 0 in every row, of which the last was dropped.
  void note_dependence(const arma::uvec& axes, arma::vec weights);
  /// Rows of [1, Φ, y] whose cross products are the precision of the priors. They form a triangle.
  [[nodiscard]] arma::mat prior_rows() const;
  [[nodiscard]] std::vector<MixedProblem::Scale> scales() const;
  void find_binding_constraints();
  [[nodiscard]] bool shrinks_levels() const;

  const Specification& spec_;
  std::shared_ptr<const Factor> working_;
  Coordinates coordinates_;
  arma::vec units_;      ///< Per axis, and for the target.
  arma::vec log_units_;  ///< Per scale, ln of the square of its unit.
  std::vector<bool> is_flat_;
  std::vector<Dependence> dependences_;
  arma::uvec kept_;
  double freedom_ = 0, rounding_error_ = 0;
  MixedSolution solution_;
  arma::mat binding_;  ///< A row of the terms for each constraint that binds.
};

}  // namespace basisfit
