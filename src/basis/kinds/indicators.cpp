// φⱼ(x) = 1 if x is level j, else 0. Level 0 is the baseline, and has a term only if `first` is 0.

#include <algorithm>

#include "basis/kinds/list.h"

namespace basisfit {
namespace {

class Indicators : public OneInputPart {
 public:
  explicit Indicators(const PartSpec& spec)
      : OneInputPart(spec), first_(spec.whole("first")), levels_(spec.whole("levels")) {
    spec.require(first_ <= 1 && first_ <= levels_, "first");
  }

  [[nodiscard]] std::size_t size() const override { return levels_ - first_; }

 private:
  void evaluate(double x, double* terms) const override {
    std::fill_n(terms, size(), 0.0);
    const auto level = static_cast<std::size_t>(x);
    if (level >= first_) terms[level - first_] = 1;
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
  return {"indicators", {}, false, Needs::nothing, learn_nothing, build<Indicators>};
}

}  // namespace basisfit
