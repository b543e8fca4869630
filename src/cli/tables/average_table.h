#pragma once

#include "model/predict/predictors.h"
#include "report/tables/table_writer.h"

namespace basisfit {

/// Each model's mean prediction over these rows, with their weights. With `slopes`, which has a
/// column for each model, it is the mean of that.
void write_average(Output& output, const TableStyle& style, const Predictors& predictors,
                   const Dataset& dataset, std::span<const RowStatistics> slopes);

}  // namespace basisfit
