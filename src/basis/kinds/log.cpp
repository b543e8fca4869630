// φ(x) = ln x

#include <cmath>

#include "basis/kinds/list.h"

namespace basisfit {
namespace {

class Logarithm : public OneInputPart {
 public:
  using OneInputPart::OneInputPart;

  [[nodiscard]] std::size_t size() const override { return 1; }

 private:
  void evaluate(double x, double* terms) const override { *terms = std::log(x); }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t,
                                      const Input&) const override {
    return "log(" + label + ")";
  }
};

}  // namespace

BasisKind log_kind() { return {"log", {}, false, Needs::nothing, learn_nothing, build<Logarithm>}; }

}  // namespace basisfit
