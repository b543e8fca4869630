#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "estimate/estimate.h"
#include "estimate/priors.h"
#include "estimate/reduction.h"
#include "solver/ridge/spectrum.h"
#include "solver/solver.h"

namespace basisfit {

/// What a set of rows makes of the penalty.
struct Scaling {
  Conversion conversion;
  arma::vec scales;  ///< The penalty is P(scales ∘ w).
  /// If they are another set of rows': its factor, for a penalty that standardizes whole parts.
  const Factor* measured_on = nullptr;
};

/// `share` is as in `ScalingRule`. Only the factor's means and spreads count.
Scaling scaling_of(const Specification& spec, const Factor& factor, double share);

/// Where a fit takes its scaling from.
struct ScalingRule {
  double share = 1;                ///< The rows' share of those that λ was stated for.
  const Scaling* fixed = nullptr;  ///< In place of the rows' own.
  ScaleSearchRule priors = {};
};

/// Minimizes the objective on one set of rows. Each λ is in the objective's convention.
class Penalized {
 public:
  /// `products` are as in `Reduction::look_up_products`, or null.
  Penalized(const Specification& spec, Eliminated free, const ScalingRule& rule,
            const arma::mat* products = nullptr);
  Penalized(const Penalized&) = delete;
  Penalized& operator=(const Penalized&) = delete;

  /// The same problem with noise in the factor.
  [[nodiscard]] Penalized with_noise(double size, std::uint64_t seed) const;
  /// True if the penalty alone keeps each weight times its column's magnitude below `most`, in any
  /// fit as good as this estimate.
  [[nodiscard]] bool bounds_contributions(double lambda, const Estimate& estimate, Wide most) const;

  /// The terms whose variation, if they have any, is lost in rounding error. Standardizing would
  /// have made a whole term of it.
  [[nodiscard]] std::vector<std::size_t> flattened() const;

  /// It must not outlive this.
  [[nodiscard]] std::unique_ptr<Solver> new_solver() const;
  /// As `Solver::range` and `Solver::solve`, which starts from where that solver stopped.
  [[nodiscard]] Solver::Range range(Solver& solver, double depth) const;
  [[nodiscard]] std::vector<Estimate> solve(Solver& solver, const std::vector<double>& lambdas,
                                            Outputs outputs) const;
  /// The lasso at its breakpoints, which are put in `lambdas`.
  [[nodiscard]] std::vector<Estimate> knots(std::vector<double>& lambdas) const;

  // For ridge only.
  [[nodiscard]] const Spectrum& spectrum();
  /// The free terms' axes come first.
  [[nodiscard]] Axes axes();

  [[nodiscard]] const Coordinates& coordinates() const { return coordinates_; }
  [[nodiscard]] const Scaling& scaling() const { return scaling_; }
  [[nodiscard]] const Reduction& reduction() const { return reduction_; }

 private:
  [[nodiscard]] std::vector<Estimate> estimates(const arma::vec& lambdas, const Path& path,
                                                Outputs outputs) const;

  const Specification& spec_;
  ScalingRule rule_;
  Coordinates coordinates_;
  Scaling scaling_;
  Reduction reduction_;
  double largest_magnitude_ = 0;  ///< Of the columns of A.
  std::optional<Spectrum> spectrum_;
};

}  // namespace basisfit
