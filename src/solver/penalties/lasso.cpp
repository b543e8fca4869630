// The lasso: P = Σ|w|.

#include "solver/active_set/knots.h"
#include "solver/penalties/elastic_family.h"
#include "solver/penalties/list.h"

namespace basisfit {
namespace {

class LassoPenalty final : public ElasticFamily {
 public:
  LassoPenalty() : ElasticFamily({.l1 = 1, .l2 = 0}) {}

  [[nodiscard]] std::string_view name() const override { return "lasso"; }
  [[nodiscard]] KnotFinder knot_finder() const override { return lasso_knots; }
  [[nodiscard]] PriorFamily prior_family() const override { return PriorFamily::laplace; }
  [[nodiscard]] bool is_zero() const override { return false; }
  [[nodiscard]] bool is_linear_smoother() const override { return false; }
  [[nodiscard]] bool has_cheap_lambdas() const override { return false; }

 private:
  // Both minimize RSS/2N + λ·Σ|w|.
  [[nodiscard]] std::optional<Conversion> sklearn_conversion(
      const TrainingSize& size) const override {
    return Conversion{.lambda_factor = 2 * size.weight, .divisor = 2 * size.weight};
  }
  [[nodiscard]] std::optional<Conversion> glmnet_conversion(
      const TrainingSize& size) const override {
    return sklearn_conversion(size);
  }
};

}  // namespace

PenaltyType lasso_type() {
  return {"lasso", "Σ |w|", {}, [](const PenaltySettings&) -> PenaltyPtr {
            return std::make_shared<LassoPenalty>();
          }};
}

}  // namespace basisfit
