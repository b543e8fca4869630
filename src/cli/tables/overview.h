#pragma once

#include "cli/tables/list.h"

namespace basisfit {

/// What a person wants to see first: the inputs of a model of many parts, or else the parts of one
/// with smooths, or else the table `usual`. The main statistics follow, of the first few fits.
void write_overview(Output& output, const TableStyle& style, const FinishedFits& results,
                    const FitTable& usual);

/// The target, the formula and the flags of a saved model, and then its overview.
void write_description(Output& output, const TableStyle& style, const FinishedFits& results);

}  // namespace basisfit
