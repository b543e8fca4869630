#pragma once

#include "cli/flags/arguments.h"
#include "dataset/dataset.h"
#include "model/predict/predictors.h"
#include "model/questions/averages.h"
#include "report/output.h"

namespace basisfit {

namespace flag {
inline const Flag kDerivative{"--derivative", "COL", "Add the prediction's slope along this input"};
inline const Flag kAverage{"--average", "",
                           "Only the mean over DATA, for each value of any --grid"};
}  // namespace flag

/// Each model's mean prediction or slope over these rows, on the grid that the flags describe.
std::vector<std::optional<Averages>> averages_of(const Arguments& arguments,
                                                 const Predictors& predictors,
                                                 const Dataset& dataset);
/// Those, or the differences between them.
void write_averages(Output& output, const Arguments& arguments, const ModelSet& models,
                    const std::vector<std::optional<Averages>>& all);

}  // namespace basisfit
