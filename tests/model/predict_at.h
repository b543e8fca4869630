#pragma once

#include "model/predictor.h"

namespace basisfit {

/// At one point, whose inputs start at `inputs`.
inline Prediction predict_at(const Predictor& predictor, const double* inputs) {
  return predictor.predict({inputs, predictor.model().schema.inputs.size()}).front();
}

}  // namespace basisfit
