#pragma once

#include "cli/flags/arguments.h"
#include "dataset/dataset.h"
#include "model/predict/predictors.h"
#include "report/output.h"

namespace basisfit {

namespace flag {
inline const Flag kDerivative{"--derivative", "COL", "Add the prediction's slope along this input"};
inline const Flag kAverage{"--average", "",
                           "Only the mean over DATA, for each value of any --grid"};
inline const Flag kDifferences{"--differences", "", "Test each pair of those means"};
}  // namespace flag

/// Each model's mean prediction or slope over these rows, or the differences between those.
void write_averages(Output& output, const Arguments& arguments, const Predictors& predictors,
                    const Dataset& dataset);

}  // namespace basisfit
