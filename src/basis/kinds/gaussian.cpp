// φⱼ(x) = exp(−(x − μⱼ)² / 2s²)

#include <algorithm>

#include "basis/kind.h"
#include "basis/kinds/centres.h"
#include "basis/kinds/exponentials.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

BASISFIT_VECTORIZED void write_exponents(std::span<const double> x, const std::uint32_t* centre,
                                         const double* centres, double inverse_width,
                                         double* __restrict exponents) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double z = (x[i] - centres[centre[i]]) * inverse_width;
    exponents[i] = -0.5 * z * z;
  }
}

class Gaussians : public CentredPart {
 public:
  explicit Gaussians(const PartSpec& spec)
      : CentredPart(spec),
        reach_(width * std::sqrt(-2 * kLeastExponent)),
        window_(most_in_reach()) {}

  [[nodiscard]] std::optional<std::size_t> window() const override { return window_; }

 private:
  /// How many neighbouring centres one x can be in reach of.
  [[nodiscard]] std::size_t most_in_reach() const {
    if (!std::ranges::is_sorted(centres)) return size();
    std::ptrdiff_t most = 0;
    for (auto first = centres.begin(); first != centres.end(); ++first) {
      most = std::max(most, std::upper_bound(first, centres.end(), *first + 2 * reach_) - first);
    }
    return most;
  }

  void evaluate_at(std::span<const double> x, const TermColumns& out) const override {
    std::uint32_t* const first = out.terms(0);
    for (std::size_t i = 0; i < x.size(); ++i) first[i] = first_in_reach(x[i]);
    for (std::uint32_t k = 0; k < window_; ++k) {
      write_exponents(x, first, centres.data() + k, 1 / width, out.values(k));
      exponentiate({out.values(k), x.size()});
      for (std::size_t i = 0; i < x.size(); ++i) out.terms(k)[i] = first[i] + k;
    }
  }

  /// A binary search without branches, which could not be predicted.
  [[nodiscard]] std::uint32_t first_in_reach(double x) const {
    std::size_t first = 0;
    for (std::size_t count = size() - window_ + 1; count > 1; count -= count / 2) {
      first += centres[first + count / 2 - 1] < x - reach_ ? count / 2 : 0;
    }
    return first;
  }

  [[nodiscard]] Code code_at(const Code& x, std::span<const double> weights) const override {
    return weighted_sum(weights, [&](std::size_t j) {
      return exponential(-0.5 * Code::of("^", {(x - centres[j]) / width, 2}));
    });
  }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t term,
                                      const Input&) const override {
    return label + ":gauss" + std::to_string(term + 1);
  }

  double reach_;  ///< Beyond this distance from its centre, a term is 0.
  std::size_t window_;
};

}  // namespace

BasisKind gaussian_kind() { return centred_kind("gaussian", build<Gaussians>); }

}  // namespace basisfit
