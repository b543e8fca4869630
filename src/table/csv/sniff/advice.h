#pragma once

#include <string>

#include "table/csv/sniff/column_profile.h"
#include "table/remedies.h"

// Columns that can be read, but are probably not what the user takes them for.

namespace basisfit {

void refuse_numbers_with_unit(const ColumnProfile& profile, const std::string& table,
                              const Remedies& remedies);
void refuse_numbers_among_words(const ColumnProfile& profile, const std::string& table,
                                const Remedies& remedies);

}  // namespace basisfit
