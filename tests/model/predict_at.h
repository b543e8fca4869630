#pragma once

#include "model/predict/predictor.h"

namespace basisfit {

/// At one point, whose inputs start at `inputs`.
inline Prediction predict_at(const Predictor& predictor, const double* inputs) {
  const Schema& schema = predictor.model().schema;
  Points point(schema, 1);
  for (std::size_t j = 0; j < read_inputs(schema).size(); ++j) point.set(0, j, inputs[j]);
  return predictor.predict(point).front();
}

}  // namespace basisfit
