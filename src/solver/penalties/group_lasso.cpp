// The group lasso: P = Σ √k·‖w‖ over the parts, so that each is in or out as a whole.

#include <cmath>

#include "linalg/triangle.h"
#include "solver/group/group_solver.h"
#include "solver/optimality.h"
#include "solver/penalties/list.h"

namespace basisfit {
namespace {

class GroupLassoPenalty final : public Penalty {
 public:
  [[nodiscard]] std::string_view name() const override { return "group-lasso"; }

  [[nodiscard]] long double value(const Problem& problem, const arma::vec& weights) const override {
    long double sum = 0;
    for (const TermBlock& block : blocks_or_columns(problem))
      sum += std::sqrt(block.count) * length(measured(block, weights));
    return sum;
  }

  // A nonzero block needs Aᵀr = λ/2·√k times the gradient of its norm. One that is 0 needs Aᵀr to
  // be no longer than λ/2·√k in the dual norm.
  [[nodiscard]] double optimality(const UnitProblem& unit,
                                  const ProposedSolution& proposed) const override {
    double worst = 0;
    long double contributions = 0;
    for (const TermBlock& block : blocks_or_columns(unit.original())) {
      const arma::span terms(block.first, block.first + block.count - 1);
      const arma::vec pull = proposed.correlations(terms) % unit.norms()(terms);
      const auto strength =
          static_cast<double>(proposed.lambda / (2 * unit.b_norm()) * std::sqrt(block.count));
      arma::vec direction = measured(block, proposed.weights);
      double size = strength;
      if (direction.is_zero()) {
        direction = block.inverse ? arma::vec(block.inverse->t() * pull) : pull;
        size = std::min(strength, length(direction));
      }
      if (!direction.is_zero()) direction = direction / length(direction) * size;
      const arma::vec needed = block.metric ? arma::vec(block.metric->t() * direction) : direction;
      worst = std::max(worst, arma::abs((pull - needed) % unit.inverse_norms()(terms)).max());
      contributions +=
          arma::dot(arma::abs(proposed.weights(terms)), unit.norms()(terms)) / unit.b_norm();
    }
    return static_cast<double>(worst / violation_scale(contributions));
  }

  [[nodiscard]] KnotFinder knot_finder() const override { return nullptr; }
  [[nodiscard]] PriorFamily prior_family() const override { return PriorFamily::none; }
  [[nodiscard]] bool is_zero() const override { return false; }
  [[nodiscard]] std::string caveat() const override { return ""; }
  [[nodiscard]] bool is_linear_smoother() const override { return false; }
  [[nodiscard]] bool allows_constraints() const override { return false; }
  [[nodiscard]] bool selects_terms() const override { return true; }
  [[nodiscard]] bool acts_on_parts() const override { return true; }
  [[nodiscard]] double degree() const override { return 1; }
  [[nodiscard]] bool has_cheap_lambdas() const override { return false; }

 private:
  static arma::vec measured(const TermBlock& block, const arma::vec& weights) {
    const arma::vec own = weights.subvec(block.first, arma::size(block.count, 1));
    return block.metric ? arma::vec(*block.metric * own) : own;
  }

  [[nodiscard]] std::unique_ptr<Solver> make_solver(const Problem& problem) const override {
    return make_group_solver(problem, *this);
  }
  [[nodiscard]] std::optional<Conversion> sklearn_conversion(const TrainingSize&) const override {
    return {};
  }
  [[nodiscard]] std::optional<Conversion> glmnet_conversion(const TrainingSize&) const override {
    return {};
  }
};

}  // namespace

PenaltyType group_lasso_type() {
  return {
      "group-lasso",
      "Σ √k·‖w‖ over the parts, of k terms each",
      {},
      [](const PenaltySettings&) -> PenaltyPtr { return std::make_shared<GroupLassoPenalty>(); }};
}

}  // namespace basisfit
