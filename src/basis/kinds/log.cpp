// φ(x) = ln x

#include <cmath>

#include "basis/kind.h"

namespace basisfit {
namespace {

class Logarithm : public OneInputPart {
 public:
  using OneInputPart::OneInputPart;

  [[nodiscard]] std::size_t size() const override { return 1; }

 private:
  void evaluate_at(std::span<const double> x, const TermColumns& out) const override {
    std::ranges::transform(x, out.values(0), [](double value) { return std::log(value); });
  }

  [[nodiscard]] Code code_at(const Code& x, std::span<const double> weights) const override {
    return weights[0] * Code::of("log", {x});
  }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t,
                                      const Input&) const override {
    return "log(" + label + ")";
  }
};

}  // namespace

BasisKind log_kind() {
  return {.name = "log",
          .build = build<Logarithm>,
          .needs_own_units = true,
          .needs_positive_inputs = true,
          .offered = Offered::in_terms};
}

}  // namespace basisfit
