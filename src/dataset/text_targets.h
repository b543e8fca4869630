#pragma once

#include "dataset/row_rules.h"
#include "dataset/schema.h"
#include "table/table.h"

namespace basisfit {

/// Gives each target of text its two levels, and the schema the binomial loss if it has such
/// targets. Requires kept rows. `asked` is the loss that was asked for, or null.
void settle_text_targets(Table& table, Schema& schema, const Loss* asked, const RowRules& rules);

/// Which of a target's two levels a text is, in any case unless they differ in that alone; else 2.
std::size_t level_of_target(const Texts& levels, std::string_view text);

}  // namespace basisfit
