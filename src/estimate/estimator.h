#pragma once

#include <functional>
#include <optional>

#include "estimate/least_squares.h"
#include "estimate/penalized.h"

namespace basisfit {

/// Fits one specification to one set of rows, at any λ.
class Estimator {
 public:
  Estimator(const Specification& spec, Factor factor, ScalingRule rule = {});

  [[nodiscard]] const Specification& spec() const { return spec_; }
  /// Of the working terms.
  [[nodiscard]] const Factor& factor() const { return *factor_; }
  [[nodiscard]] bool is_least_squares(double lambda) const {
    return lambda == 0 && !spec_.objective.nonnegative;
  }

  /// Takes the estimate for the λ at a position of the list.
  using Visit = std::function<void(std::size_t, const Estimate&)>;
  /// Solves a few λ at a time, from the largest down, so that memory does not grow with their
  /// number. A call that carries on below the last one's λ starts from where that stopped.
  /// `held_out` may be null.
  void solve(const std::vector<double>& lambdas, Depth depth, const Summary* held_out,
             const Visit& visit);
  /// The lasso at its breakpoints: calls `visit(λ, estimate)` for each.
  void solve_at_knots(const Summary* held_out,
                      const std::function<void(double, const Estimate&)>& visit);
  /// As `Solver::range`.
  [[nodiscard]] Solver::Range range(double depth);
  /// The terms that the rows leave undetermined at this λ, and that get weight 0 for that reason.
  [[nodiscard]] std::vector<std::size_t> dropped(double lambda);

  // Each is set up when it is first asked for.
  LeastSquares& least_squares();
  Penalized& penalized();

 private:
  const Specification& spec_;
  ScalingRule rule_;
  std::shared_ptr<const Factor> factor_;
  std::optional<LeastSquares> least_squares_;
  std::optional<Penalized> penalized_;
  std::unique_ptr<Solver> solver_;
  double least_solved_ = HUGE_VAL;  ///< The λ at which that solver stands.
};

/// How many λ `Estimator::solve` holds the weights of at once.
std::size_t lambdas_at_once(std::size_t terms);

}  // namespace basisfit
