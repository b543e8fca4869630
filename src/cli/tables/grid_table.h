#pragma once

#include "cli/flags/grid_flags.h"
#include "cli/tables/prediction_table.h"

namespace basisfit {

/// Each model's predictions on the grid that the flags describe.
void write_grid(Output& output, const Arguments& arguments, const Predictors& predictors,
                std::span<const RowStatistics> statistics);

/// The same for the next steps of each series.
void write_ahead(Output& output, const TableStyle& style, const Predictors& predictors,
                 std::size_t steps, std::span<const RowStatistics> statistics);

}  // namespace basisfit
