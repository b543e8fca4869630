// The elastic net: P = α·Σ|w| + (1 − α)·Σw².

#include "solver/penalties/elastic_family.h"
#include "solver/penalties/list.h"

namespace basisfit {
namespace {

constexpr PenaltySetting kL1Ratio{"l1-ratio", "A", "α of elastic-net (default: 0.5)",
                                  [](double alpha) { return alpha >= 0 && alpha <= 1; },
                                  "from 0 to 1"};

class ElasticNetPenalty final : public ElasticFamily {
 public:
  explicit ElasticNetPenalty(double alpha) : ElasticFamily({.l1 = alpha, .l2 = 1 - alpha}) {}

  [[nodiscard]] std::string_view name() const override { return "elastic-net"; }
  [[nodiscard]] KnotFinder knot_finder() const override { return nullptr; }
  [[nodiscard]] PriorFamily prior_family() const override { return PriorFamily::none; }
  [[nodiscard]] bool is_zero() const override { return false; }
  [[nodiscard]] bool is_linear_smoother() const override { return false; }
  [[nodiscard]] bool has_cheap_lambdas() const override { return false; }

 private:
  /// RSS/2N + λ·[α·Σ|w| + (1 − α)·Σw²/c], where the brackets are c·P(w/c).
  static Conversion with_squares_over(double c, const TrainingSize& size) {
    return {.lambda_factor = 2 * size.weight * c, .weight_unit = c, .divisor = 2 * size.weight};
  }
  [[nodiscard]] std::optional<Conversion> sklearn_conversion(
      const TrainingSize& size) const override {
    return with_squares_over(2, size);
  }
  [[nodiscard]] std::optional<Conversion> glmnet_conversion(
      const TrainingSize& size) const override {
    return with_squares_over(2 * size.target_sd, size);
  }
};

}  // namespace

PenaltyType elastic_net_type() {
  return {"elastic-net",
          "α·Σ |w| + (1 − α)·Σ w²",
          {kL1Ratio},
          [](const PenaltySettings& given) -> PenaltyPtr {
            return std::make_shared<ElasticNetPenalty>(
                given.contains(kL1Ratio.name) ? given.at(kL1Ratio.name) : 0.5);
          }};
}

}  // namespace basisfit
