// φⱼ(x) = 1 / (1 + exp(−(x − μⱼ) / s))

#include "basis/kinds/centres.h"
#include "basis/kinds/list.h"

namespace basisfit {
namespace {

class Sigmoids : public CentredPart {
 public:
  using CentredPart::CentredPart;

 private:
  void evaluate(double x, double* terms) const override {
    for (const double centre : centres) {
      const double z = (x - centre) / width;
      const double tail = exp_or_zero(-std::abs(z));  // Never overflows.
      *terms++ = (z < 0 ? tail : 1) / (1 + tail);
    }
  }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t term,
                                      const Input&) const override {
    return label + ":sigmoid" + std::to_string(term + 1);
  }
};

}  // namespace

BasisKind sigmoid_kind() {
  return {"sigmoid",      {"count", "centers", "width"}, false, Needs::profile, learn_centres,
          build<Sigmoids>};
}

}  // namespace basisfit
