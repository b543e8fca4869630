#pragma once

#include "cli/tables/prediction_table.h"

namespace basisfit {

/// For each value of the target in these rows, the input that gives it. The dataset has no inputs.
void write_inverse(Output& output, const TableStyle& style, const Predictor& predictor,
                   const Dataset& dataset, const std::vector<std::string>& kept);

}  // namespace basisfit
