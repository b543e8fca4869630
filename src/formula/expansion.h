#pragma once

#include "dataset/columns.h"
#include "formula/formula.h"

namespace basisfit {

struct ExpandedFormula {
  Schema schema;  ///< Its levels and fills await the survey.
  std::vector<PartRequest> parts;
};

/// Multiplies a formula out against a table's columns. Parts come in the order written, but those
/// with fewer factors first.
ExpandedFormula expand(const Formula& formula, Table& table, const ColumnChoice& choice,
                       const RowRules& rules);

}  // namespace basisfit
