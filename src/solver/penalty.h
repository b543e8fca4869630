#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "solver/conventions.h"
#include "solver/elastic_mix.h"
#include "solver/problem.h"
#include "solver/solver.h"
#include "solver/unit_problem.h"

namespace basisfit {

/// Weights that are to be checked for optimality at one λ.
struct ProposedSolution {
  double lambda;
  const arma::vec& weights;
  /// Aᵀr in the unit problem, which is minus the gradient of the loss.
  const arma::vec& correlations;
  double uncertainty = 0;  ///< How far each correlation may be off.
  /// If given, the correlations are of these terms alone. The others have the weight 0, and are
  /// proven to meet their conditions. Only `separable_optimality` takes such a list.
  const std::vector<arma::uword>* terms = nullptr;
};

/// The distribution of the weights whose posterior mode a penalized fit is.
enum class PriorFamily { none, gaussian, laplace };

/// The P(w) of ‖b − A·w‖² + λ·P(w), with every rule that depends on it. No other code asks which
/// penalty it has. Each is a file in penalties/.
class Penalty {
 public:
  virtual ~Penalty() = default;

  /// As after --solver.
  [[nodiscard]] virtual std::string_view name() const = 0;
  /// P(w), in a type whose range holds the square of any double.
  [[nodiscard]] virtual long double value(const Problem& problem,
                                          const arma::vec& weights) const = 0;
  /// `Path::optimality` of finite weights.
  [[nodiscard]] virtual double optimality(const UnitProblem& unit,
                                          const ProposedSolution& proposed) const = 0;

  /// What finds the weights, their degrees of freedom and the default grid. The problem and the
  /// penalty must outlive it.
  [[nodiscard]] std::unique_ptr<Solver> solver(const Problem& problem) const;
  /// Nothing if the library that the convention follows has no such penalty.
  [[nodiscard]] std::optional<Conversion> conversion(Convention convention,
                                                     const TrainingSize& size) const;

  /// Its two parts, if it is a sum of an L1 and an L2 part.
  [[nodiscard]] virtual std::optional<ElasticMix> mix() const { return {}; }

  using KnotFinder = Knots (*)(const Problem&, const Penalty&);
  /// Null unless the weights are piecewise linear in λ.
  [[nodiscard]] virtual KnotFinder knot_finder() const = 0;
  [[nodiscard]] virtual PriorFamily prior_family() const = 0;

  /// Whether P is 0 everywhere, so that there is no λ to choose.
  [[nodiscard]] virtual bool is_zero() const = 0;
  /// A note for the user if the minimum that is found may be only local, and otherwise empty.
  [[nodiscard]] virtual std::string caveat() const = 0;
  /// Whether, without constraints, the fitted values are H·y for an H that does not depend on y.
  /// Leave-one-out errors then follow from one fit.
  [[nodiscard]] virtual bool is_linear_smoother() const = 0;
  /// Whether its solver takes a problem that is `nonnegative` or has limits.
  [[nodiscard]] virtual bool allows_constraints() const = 0;
  /// Whether it sets weights to exactly 0.
  [[nodiscard]] virtual bool selects_terms() const = 0;
  /// Whether it takes each part as a whole, and so needs the `metric` of the blocks to standardize.
  [[nodiscard]] virtual bool acts_on_parts() const = 0;
  /// Scaling a weight by s multiplies its share of P by s to this power, which gives penalty
  /// factors.
  [[nodiscard]] virtual double degree() const = 0;
  /// Whether its solver spends its time on one decomposition, however many λ follow. A grid that
  /// is too short is then extended all the way at once, and otherwise a decade at a time.
  [[nodiscard]] virtual bool has_cheap_lambdas() const = 0;

 private:
  /// The problem has a nonzero column.
  [[nodiscard]] virtual std::unique_ptr<Solver> make_solver(const Problem& problem) const = 0;
  [[nodiscard]] virtual std::optional<Conversion> sklearn_conversion(
      const TrainingSize& size) const = 0;
  [[nodiscard]] virtual std::optional<Conversion> glmnet_conversion(
      const TrainingSize& size) const = 0;
};

using PenaltyPtr = std::shared_ptr<const Penalty>;

}  // namespace basisfit
