// φⱼ(x) = exp(−(x − μⱼ)² / 2s²)

#include <algorithm>

#include "basis/kind.h"
#include "basis/kinds/centres.h"

namespace basisfit {
namespace {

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
    std::vector<std::uint32_t> first(x.size());
    for (std::size_t i = 0; i < x.size() && window_ < size(); ++i) {
      const auto last_start = centres.end() - static_cast<std::ptrdiff_t>(window_);
      first[i] = std::lower_bound(centres.begin(), last_start, x[i] - reach_) - centres.begin();
    }
    for (std::uint32_t k = 0; k < window_; ++k) {
      for (std::size_t i = 0; i < x.size(); ++i) {
        out.terms(k)[i] = first[i] + k;
        const double z = (x[i] - centres[first[i] + k]) / width;
        out.values(k)[i] = exp_or_zero(-0.5 * z * z);
      }
    }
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
