#pragma once

#include "cli/tables/prediction_table.h"

namespace basisfit {

/// How well each model predicts these rows.
void write_scores(Output& output, const TableStyle& style, const Predictors& predictors,
                  const Dataset& dataset);

}  // namespace basisfit
