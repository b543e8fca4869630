#pragma once

#include "model/predict/predictors.h"

namespace basisfit {

/// The column "derivative": that of the prediction by the column of this name, which for a date is
/// per day. At a step or a corner it is the slope just above. The model must outlive it.
RowStatistics derivative_by(const Model& model, const std::string& column);

}  // namespace basisfit
