// φⱼ(x) = exp(−(x − μⱼ)² / 2s²)

#include <algorithm>

#include "basis/kinds/centres.h"
#include "basis/kinds/list.h"

namespace basisfit {
namespace {

class Gaussians : public CentredPart {
 public:
  explicit Gaussians(const PartSpec& spec)
      : CentredPart(spec), reach_(width * std::sqrt(-2 * kLeastExponent)) {}

 private:
  void evaluate(double x, double* terms) const override {
    for (const double centre : centres) {
      const double distance = x - centre;
      *terms++ = std::abs(distance) > reach_ ? 0 : bell(distance / width);
    }
  }

  static double bell(double z) { return std::exp(-0.5 * z * z); }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t term,
                                      const Input&) const override {
    return label + ":gauss" + std::to_string(term + 1);
  }

  double reach_;
};

}  // namespace

BasisKind gaussian_kind() {
  return {"gaussian",      {"count", "centers", "width"}, false, Needs::profile, learn_centres,
          build<Gaussians>};
}

}  // namespace basisfit
