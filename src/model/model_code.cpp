#include "model/model_code.h"

namespace basisfit {

Code code_of(const Model& model) {
  const Schema& schema = model.schema;
  Code fitted = model.anchor.back() + model.basis.code(schema, model.working_weights, model.anchor);
  if (const auto offset = offset_input(schema)) fitted = fitted + derived_code(schema, *offset);
  if (schema.loss->link() == Link::logit) {
    // Python and PostgreSQL take an overflow for an error.
    const Code bounded = Code::of(
        "max", {Code::of("min", {Code::of("neg", {fitted}), kLargestExponent}), -kLargestExponent});
    return 1 / (1 + Code::of("exp", {bounded}));
  }
  return schema.log_target || schema.loss->link() == Link::log ? Code::of("exp", {fitted}) : fitted;
}

std::optional<DependenceCode> dependence_code_of(const Model& model) {
  if (model.dependences.empty()) return {};
  std::vector<double> sum(model.working_weights.size());
  double tolerance = 0;
  for (const Dependence& dependence : model.dependences) {
    for (std::size_t j = 0; j < dependence.weights.size(); ++j) sum[j] += dependence.weights[j];
    tolerance += dependence.tolerance;
  }
  return DependenceCode{Code::of("abs", {model.basis.code(model.schema, sum, model.anchor)}),
                        tolerance};
}

}  // namespace basisfit
