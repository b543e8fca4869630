// Ordinary least squares: P = 0. Its solver is needed only where the weights have limits.

#include "solver/penalties/elastic_family.h"
#include "solver/penalties/list.h"

namespace basisfit {
namespace {

class NoPenalty final : public ElasticFamily {
 public:
  NoPenalty() : ElasticFamily({.l1 = 0, .l2 = 0}) {}

  [[nodiscard]] std::string_view name() const override { return "ols"; }
  [[nodiscard]] KnotFinder knot_finder() const override { return nullptr; }
  [[nodiscard]] PriorFamily prior_family() const override { return PriorFamily::none; }
  [[nodiscard]] bool is_zero() const override { return true; }
  [[nodiscard]] bool is_linear_smoother() const override { return true; }
  [[nodiscard]] bool has_cheap_lambdas() const override { return false; }

 private:
  [[nodiscard]] std::optional<Conversion> sklearn_conversion(const TrainingSize&) const override {
    return {};
  }
  [[nodiscard]] std::optional<Conversion> glmnet_conversion(const TrainingSize&) const override {
    return {};
  }
};

}  // namespace

PenaltyType ols_type() {
  return {"ols", "0", {}, [](const PenaltySettings&) -> PenaltyPtr {
            return std::make_shared<NoPenalty>();
          }};
}

}  // namespace basisfit
