// The bridge penalty, P = Σ|w|^q, and its norm form, (Σ|w|^q)^(1/q).

#include <cmath>

#include "solver/active_set/elastic_solver.h"
#include "solver/lq/lq_solvers.h"
#include "solver/lq/q_norm.h"
#include "solver/optimality.h"
#include "solver/penalties/list.h"
#include "solver/ridge/ridge_solver.h"
#include "support/error.h"

namespace basisfit {
namespace {

constexpr PenaltySetting kPower{"q", "Q", "The power of lq, above 0 and at most 10",
                                [](double q) { return q > 0 && q <= 10; },
                                "above 0 and at most 10"};
constexpr PenaltySetting kNormForm{"lq-norm", "", "Penalize (Σ |w|^q)^(1/q) instead"};

class LqPenalty final : public Penalty {
 public:
  // At q = 1 the two forms are one.
  LqPenalty(double q, bool norm_form) : q_(q), norm_form_(norm_form && q > 1) {}

  [[nodiscard]] std::string_view name() const override { return "lq"; }

  [[nodiscard]] long double value(const Problem& problem, const arma::vec& weights) const override {
    const arma::vec sizes = penalized_sizes(problem, weights);
    if (norm_form_) {
      return q_norm(sizes.n_elem, q_, [&](arma::uword j) -> long double { return sizes[j]; });
    }
    long double sum = 0;
    for (const long double size : sizes) sum += wide_power(size, q_);
    return sum;
  }

  [[nodiscard]] double optimality(const UnitProblem& unit,
                                  const ProposedSolution& proposed) const override {
    // The slope of either form is a factor times |w|^(q−1). For the norm, it is ‖w‖^(1−q).
    long double factor = q_;
    if (norm_form_) {
      const long double norm = value(unit.original(), proposed.weights);
      if (norm == 0) return optimality_of_zero(unit, proposed);
      factor = std::pow(norm, 1.0L - q_);
    }
    return separable_optimality(unit, proposed, [&](arma::uword, long double size) {
      // Below q = 1 the slope at 0 is infinite, so 0 is always a local minimum.
      return q_ < 1 && size <= kLeastWeight ? HUGE_VALL : factor * wide_power(size, q_ - 1.0L);
    });
  }

  [[nodiscard]] KnotFinder knot_finder() const override { return nullptr; }
  [[nodiscard]] PriorFamily prior_family() const override { return PriorFamily::none; }
  [[nodiscard]] bool is_zero() const override { return false; }
  [[nodiscard]] std::string caveat() const override {
    return q_ < 1
               ? fmt::format(
                     "with {} below 1 the objective is not convex, and the minimum found is local",
                     option::kQ)
               : "";
  }
  [[nodiscard]] bool allows_constraints() const override { return false; }
  [[nodiscard]] bool selects_terms() const override { return q_ <= 1; }
  [[nodiscard]] bool acts_on_parts() const override { return false; }
  [[nodiscard]] double degree() const override { return q_; }
  [[nodiscard]] bool is_linear_smoother() const override { return false; }
  [[nodiscard]] bool has_cheap_lambdas() const override { return false; }

 private:
  /// A norm has a corner at w = 0, which is the minimum from the vanishing λ upwards.
  [[nodiscard]] double optimality_of_zero(const UnitProblem& unit,
                                          const ProposedSolution& proposed) const {
    const long double vanishing = vanishing_lambda(unit, q_);
    if (proposed.lambda >= vanishing) return 0;
    return (1 - proposed.lambda / vanishing) * arma::abs(proposed.correlations).max();
  }

  [[nodiscard]] std::unique_ptr<Solver> make_solver(const Problem& problem) const override {
    if (q_ < 1) return make_concave_lq_solver(problem, *this, q_);
    if (q_ == 1) return make_elastic_solver(problem, *this, {.l1 = 1, .l2 = 0});
    if (q_ == 2 && !norm_form_) return make_ridge_solver(problem, *this);
    return make_convex_lq_solver(problem, *this, q_, norm_form_);
  }
  [[nodiscard]] std::optional<Conversion> sklearn_conversion(const TrainingSize&) const override {
    return {};
  }
  [[nodiscard]] std::optional<Conversion> glmnet_conversion(const TrainingSize&) const override {
    return {};
  }

  double q_;
  bool norm_form_;
};

PenaltyPtr make_lq(const PenaltySettings& given) {
  if (!given.contains(kPower.name)) {
    throw UsageError(fmt::format("{} lq needs {}", option::kSolver, option::kQ),
                     fmt::format("{} 1 is the lasso, and {} 2 is ridge", option::kQ, option::kQ));
  }
  const double q = given.at(kPower.name);
  const bool norm_form = given.contains(kNormForm.name);
  if (norm_form && q < 1) {
    throw UsageError(fmt::format("{} needs a {} of 1 or more, as below that it is no norm",
                                 option::kLqNorm, option::kQ));
  }
  return std::make_shared<LqPenalty>(q, norm_form);
}

}  // namespace

PenaltyType lq_type() { return {"lq", "Σ |w|^q", {kPower, kNormForm}, make_lq}; }

}  // namespace basisfit
