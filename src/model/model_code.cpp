#include "model/model_code.h"

namespace basisfit {

Code code_of(const Model& model) {
  const Code fitted =
      model.anchor.back() + model.basis.code(model.schema, model.working_weights, model.anchor);
  return model.schema.log_target ? Code::of("exp", {fitted}) : fitted;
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
