#include "model/model_code.h"

namespace basisfit {

Code code_of(const Model& model) {
  const Code fitted =
      model.anchor.back() + model.basis.code(model.schema, model.working_weights, model.anchor);
  return model.schema.log_target ? Code::of("exp", {fitted}) : fitted;
}

}  // namespace basisfit
