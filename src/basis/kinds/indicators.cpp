// φⱼ(x) = 1 if x is level j, else 0. Level 0 is the baseline, and has a term only if `first` is 0.

#include <algorithm>

#include "basis/kind.h"

namespace basisfit {
namespace {

class Indicators : public OneInputPart {
 public:
  explicit Indicators(const PartSpec& spec)
      : OneInputPart(spec), first_(spec.whole("first")), levels_(spec.whole("levels")) {
    spec.require(first_ <= 1 && first_ <= levels_, "first");
  }

  [[nodiscard]] std::size_t size() const override { return levels_ - first_; }

  [[nodiscard]] std::optional<std::size_t> window() const override {
    return std::min<std::size_t>(size(), 1);
  }

 private:
  void evaluate_at(std::span<const double> x, const TermColumns& out) const override {
    for (std::size_t i = 0; i < x.size() && size() > 0; ++i) {
      const auto level = static_cast<std::uint32_t>(x[i]);
      out.terms(0)[i] = level < first_ ? 0 : level - first_;
      out.values(0)[i] = level < first_ ? 0 : 1;
    }
  }

  [[nodiscard]] std::string decorated(const std::string& label, std::size_t term,
                                      const Input& input) const override {
    return label + "=" + input.levels[first_ + term];
  }

  std::size_t first_;
  std::size_t levels_;
};

}  // namespace

BasisKind indicators_kind() {
  return {.name = "indicators", .build = build<Indicators>, .offered = Offered::nowhere};
}

}  // namespace basisfit
