// φ(x) = x

#include "basis/kind.h"

namespace basisfit {
namespace {

class Linear : public Part {
 public:
  explicit Linear(const PartSpec& spec) : inputs_(spec.inputs) {}

  [[nodiscard]] std::size_t size() const override { return inputs_.size(); }

  void evaluate(const InputRows& x, const TermColumns& out) const override {
    x.copy_columns(inputs_, out.values(0));
  }
  [[nodiscard]] Code code(std::span<const Code> x, std::span<const double> weights) const override {
    return weighted_sum(weights, [&](std::size_t j) { return x[inputs_[j]]; });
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

BasisKind linear_kind() { return {.name = "linear", .build = build<Linear>, .joint = true}; }

}  // namespace basisfit
