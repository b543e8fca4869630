// Ridge regression: P = Σw².

#include "solver/penalties/elastic_family.h"
#include "solver/penalties/list.h"

namespace basisfit {
namespace {

class RidgePenalty final : public ElasticFamily {
 public:
  RidgePenalty() : ElasticFamily({.l1 = 0, .l2 = 1}) {}

  [[nodiscard]] std::string_view name() const override { return "ridge"; }
  [[nodiscard]] KnotFinder knot_finder() const override { return nullptr; }
  [[nodiscard]] PriorFamily prior_family() const override { return PriorFamily::gaussian; }
  [[nodiscard]] bool is_zero() const override { return false; }
  [[nodiscard]] bool is_linear_smoother() const override { return true; }
  [[nodiscard]] bool has_cheap_lambdas() const override { return true; }

 private:
  // RSS + λ·Σw²
  [[nodiscard]] std::optional<Conversion> sklearn_conversion(
      const TrainingSize& size) const override {
    return conversion(Convention::sum, size);
  }
  // RSS/2N + λ·Σw²/(2·sd)
  [[nodiscard]] std::optional<Conversion> glmnet_conversion(
      const TrainingSize& size) const override {
    return Conversion{.lambda_factor = size.weight / size.target_sd, .divisor = 2 * size.weight};
  }
};

}  // namespace

PenaltyType ridge_type() {
  return {"ridge", "Σ w²", {}, [](const PenaltySettings&) -> PenaltyPtr {
            return std::make_shared<RidgePenalty>();
          }};
}

}  // namespace basisfit
