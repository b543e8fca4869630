#pragma once

#include "formula/expansion.h"

namespace basisfit {

/// The columns that are instruments by themselves, and so no inputs by default.
std::vector<std::string> columns_of_instruments(const Formula& instruments);

/// Adds the inputs of the instruments to a schema, and their parts to its requests.
void add_instruments(Schema& schema, std::vector<BasisRequest>& requests,
                     ExpandedFormula instruments, const std::vector<std::string>& endogenous);

}  // namespace basisfit
