#pragma once

#include "cli/flags/arguments.h"
#include "cli/flags/estimate_flag.h"
#include "cli/tables/side_by_side_table.h"

namespace basisfit {

namespace flag {
inline const Flag kJointly{"--jointly", "", "One test that all those estimates are 0"};
}  // namespace flag

/// A row for each expression and model, or with --jointly for each model.
void write_estimates(Output& output, const Arguments& arguments, const ModelSet& models,
                     const std::vector<WeightExpression>& expressions);
/// The expressions must outlive it.
Compared estimates_compared(const std::vector<WeightExpression>& expressions);

}  // namespace basisfit
