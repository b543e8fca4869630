#pragma once

#include <string>

#include "table/csv/sniff/column_profile.h"
#include "table/remedies.h"

// Columns that can be read, but are probably not what the user takes them for.

namespace basisfit {

/// Refuses numbers with a unit, and points out numbers that words outnumber.
void check_text_column(const ColumnProfile& profile, const std::string& table,
                       const Remedies& remedies);

/// Points out an input whose numbers look like labels: a row counter, or codes with leading zeros.
/// A counter that is the only input, or was asked for, is meant.
void check_number_input(const ColumnProfile& profile, bool is_only_input, const Remedies& remedies);

}  // namespace basisfit
