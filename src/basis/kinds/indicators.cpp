// φⱼ(x) = 1 if x is level j, else 0. Level 0 is the baseline, and has a term only if `first` is 0.

#include <algorithm>
#include <numeric>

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

  void evaluate_densely(const InputRows& inputs, double* columns) const override {
    Part::evaluate_densely(inputs, columns);
    if (inputs.averaged_by == nullptr) return;
    const Input& category = inputs.averaged_by->inputs[input()];
    const std::vector<double>& weights = category.level_weights;
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    const std::vector<double> x = inputs.column(input());
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (x[i] != category.new_level() || category.takes_new_levels) continue;
      for (std::size_t j = 0; j < size(); ++j)
        columns[j * x.size() + i] = weights[first_ + j] / total;
    }
  }

 private:
  void evaluate_at(std::span<const double> x, const TermColumns& out) const override {
    for (std::size_t i = 0; i < x.size() && size() > 0; ++i) {
      const auto level = static_cast<std::uint32_t>(x[i]);
      const bool has_term = level >= first_ && level < levels_;
      out.terms(0)[i] = has_term ? level - first_ : 0;
      out.values(0)[i] = has_term ? 1 : 0;
    }
  }

  [[nodiscard]] Code code_at(const Code&, std::span<const double> weights) const override {
    std::vector<Code> cases(first_, 0.0);
    cases.insert(cases.end(), weights.begin(), weights.end());
    return Code::by_level(input(), std::move(cases));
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
