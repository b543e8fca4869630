#pragma once

#include <functional>
#include <optional>

#include "estimate/least_squares.h"
#include "estimate/level_effects.h"
#include "estimate/penalized.h"
#include "estimate/priors.h"
#include "estimate/rounding.h"

namespace basisfit {

/// Fits one specification to one set of rows, at any λ, in up to four steps. The priors become more
/// rows. Least squares eliminates the free terms. A penalty's solver finds the others. The levels
/// that are demeaned follow from them all.
class Estimator {
 public:
  /// `source` is null, or the summary of the factor if `serves_as_gram_matrix`.
  Estimator(const Specification& spec, Factor factor, ScalingRule rule = {},
            std::shared_ptr<const Summary> source = {});

  [[nodiscard]] const Specification& spec() const { return spec_; }
  /// Of the working terms.
  [[nodiscard]] const Factor& factor() const { return *factor_; }
  [[nodiscard]] const Summary* source() const { return source_.get(); }
  /// True if all terms are free at this λ.
  [[nodiscard]] bool is_quadratic(double lambda) const {
    return lambda == 0 && !spec_.objective.is_constrained();
  }
  [[nodiscard]] bool is_least_squares(double lambda) const {
    return is_quadratic(lambda) && !spec_.has_priors;
  }

  /// Takes the estimate for the λ at a position of the list.
  using Visit = std::function<void(std::size_t, const Estimate&)>;
  /// Solves a few λ at a time, from the largest down, so that memory does not grow with their
  /// number. A call that carries on below the last one's λ starts from where that stopped.
  void solve(const std::vector<double>& lambdas, Outputs outputs, TestRows held_out,
             const Visit& visit);
  /// From now on, a relaxed objective fits these terms, and not those that its penalty keeps. With
  /// none, it gives the penalized fit.
  void relax_to(std::vector<std::size_t> terms) { relaxed_terms_ = std::move(terms); }
  /// The lasso at its breakpoints: calls `visit(λ, estimate)` for each.
  void solve_at_knots(TestRows held_out, const std::function<void(double, const Estimate&)>& visit);
  /// Of the whole basis, with any category that is demeaned back in its place.
  [[nodiscard]] Model model_of(const Estimate& estimate,
                               std::optional<Uncertainty> uncertainty = {},
                               std::vector<Dependence> dependences = {});

  /// As `Solver::range`.
  [[nodiscard]] Solver::Range range(double depth);
  /// The terms that the rows leave undetermined at this λ, and that get weight 0 for that reason.
  [[nodiscard]] std::vector<std::size_t> dropped(double lambda);

  // Each is set up when it is first asked for.
  LeastSquares& least_squares();
  Penalized& penalized();
  /// Requires a basis with priors.
  const Priors& priors();
  /// Null unless a category is demeaned.
  const LevelEffects* level_effects();
  /// What its levels add to the df.
  [[nodiscard]] double level_df();

  // Of the one that serves this λ.
  [[nodiscard]] const Coordinates& coordinates(double lambda);
  /// Requires a fit that is linear in the target.
  [[nodiscard]] Axes axes(double lambda);
  /// Of the terms that are free.
  [[nodiscard]] const Elimination& elimination(double lambda);

 private:
  /// With any priors as more rows.
  const std::shared_ptr<const Factor>& factor_with_priors();

  /// The terms that are free at this λ, less those that the search for the priors has dropped.
  [[nodiscard]] Eliminated free_terms(double lambda);
  [[nodiscard]] std::vector<std::size_t> dropped_by_priors(double lambda);

  /// Adds what the solver does not know of: the levels that are demeaned, and the priors.
  void complete(Estimate& estimate, Outputs outputs);
  /// Replaces each by least squares on the terms that it keeps.
  void relax(std::vector<Estimate>& estimates, const FittedRows& rows);
  /// `held_out` as the terms see it: without the effects of the levels that are demeaned.
  [[nodiscard]] std::optional<Summary> without_levels(const Summary* held_out);

  const Specification& spec_;
  ScalingRule rule_;
  std::shared_ptr<const Factor> factor_, with_priors_;
  std::shared_ptr<const Summary> source_;
  std::optional<LeastSquares> least_squares_;
  std::optional<Penalized> penalized_;
  std::optional<Priors> priors_;
  std::optional<LevelEffects> level_effects_;
  std::unique_ptr<Solver> solver_;
  std::optional<std::vector<std::size_t>> relaxed_terms_;
  double least_solved_ = HUGE_VAL;  ///< The λ at which that solver stands.
};

/// True if a summary has the plain cross products of so many terms that a lasso should not compute
/// them again.
bool serves_as_gram_matrix(const Specification& spec, const Summary& summary);

/// After `Estimator::range`, the solver of a larger factor is dropped, as the folds need the room.
inline constexpr double kMostNumbersOfKeptSolver = 1 << 24;
/// How many λ `Estimator::solve` holds the weights of at once.
std::size_t lambdas_at_once(std::size_t terms);

}  // namespace basisfit
