// φⱼ(x) = 1 / (1 + exp(−(x − μⱼ) / s))

#include "basis/kind.h"
#include "basis/kinds/centres.h"

namespace basisfit {
namespace {

class Sigmoids : public CentredPart {
 public:
  using CentredPart::CentredPart;

 private:
  void evaluate_at(std::span<const double> x, const TermColumns& out) const override {
    for (std::size_t term = 0; term < size(); ++term) {
      for (std::size_t i = 0; i < x.size(); ++i) {
        const double z = (x[i] - centres[term]) / width;
        const double tail = exp_or_zero(-std::abs(z));  // Never overflows.
        out.values(term)[i] = (z < 0 ? tail : 1) / (1 + tail);
      }
    }
  }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t term,
                                      const Input&) const override {
    return label + ":sigmoid" + std::to_string(term + 1);
  }
};

}  // namespace

BasisKind sigmoid_kind() { return centred_kind("sigmoid", build<Sigmoids>); }

}  // namespace basisfit
