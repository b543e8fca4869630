// φⱼ(x) = 1 / (1 + exp(−(x − μⱼ) / s))

#include "basis/kind.h"
#include "basis/kinds/centres.h"
#include "basis/kinds/exponentials.h"

namespace basisfit {
namespace {

class Sigmoids : public CentredPart {
 public:
  using CentredPart::CentredPart;

 private:
  void evaluate_at(std::span<const double> x, const TermColumns& out) const override {
    for (std::size_t term = 0; term < size(); ++term) {
      const std::span tails(out.values(term), x.size());  // exp(−|z|) never overflows.
      for (std::size_t i = 0; i < x.size(); ++i)
        tails[i] = -std::abs((x[i] - centres[term]) / width);
      exponentiate(tails);
      for (std::size_t i = 0; i < x.size(); ++i)
        tails[i] = (x[i] < centres[term] ? tails[i] : 1) / (1 + tails[i]);
    }
  }

  [[nodiscard]] Code code_at(const Code& x, std::span<const double> weights) const override {
    return weighted_sum(weights, [&](std::size_t j) {
      const Code z = (x - centres[j]) / width;
      return Code::by_value(z, {kLeastExponent, -kLeastExponent},
                            {0, 1 / (1 + Code::of("exp", {Code::of("neg", {z})})), 1});
    });
  }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t term,
                                      const Input&) const override {
    return label + ":sigmoid" + std::to_string(term + 1);
  }
};

}  // namespace

BasisKind sigmoid_kind() { return centred_kind("sigmoid", build<Sigmoids>); }

}  // namespace basisfit
