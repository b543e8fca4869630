// φ(x) = x

#include "basis/kinds/list.h"

namespace basisfit {
namespace {

class Linear : public Part {
 public:
  explicit Linear(const PartSpec& spec) : inputs_(spec.inputs) {}

  [[nodiscard]] std::size_t size() const override { return inputs_.size(); }

  void expand(const double* x, double* terms) const override {
    for (const std::size_t input : inputs_) *terms++ = x[input];
  }

  [[nodiscard]] std::string name(std::size_t term, std::span<const std::string> labels,
                                 const Schema&) const override {
    return labels[inputs_[term]];
  }

  [[nodiscard]] bool has_unit() const override { return true; }
  [[nodiscard]] std::vector<std::size_t> factors(std::size_t term) const override {
    return {inputs_[term]};
  }

 private:
  std::vector<std::size_t> inputs_;
};

}  // namespace

BasisKind linear_kind() {
  return {"linear", {}, true, Needs::nothing, learn_nothing, build<Linear>};
}

}  // namespace basisfit
