#include "table/comparison.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/text.h"
#include "table/dates.h"
#include "table/level_spelling.h"

namespace basisfit {

Comparison::Comparison(const Condition& condition, ColumnKind kind, bool ignores_case,
                       std::string_view flag)
    : if_below_(condition.relation.starts_with('<') || condition.relation == "!="),
      if_equal_(condition.relation.ends_with('=') && condition.relation != "!="),
      if_above_(condition.relation.starts_with('>') || condition.relation == "!="),
      ignores_case_(ignores_case && casing_of(condition.value) == Casing::plain) {
  key_ = ignores_case_ ? folded(condition.value) : composed(level_key(condition.value));
  const bool dates = kind == ColumnKind::date;
  if (!dates && kind != ColumnKind::number) {
    if (if_below_ == if_above_) return;
    throw Error(fmt::format("{}: column {} holds text, which only = and != can compare", flag,
                            in_quotes(condition.column)));
  }
  const std::optional<TypedDate> date = dates ? typed_date(condition.value) : std::nullopt;
  const std::optional<double> number = dates ? std::nullopt : typed_number(condition.value);
  if (date || number) {
    reading_ = dates ? Reading::date : Reading::number;
    value_ = date ? date->days : *number;
  } else if (condition.relation != "!=") {  // That may leave out a word among the numbers.
    throw UsageError(
        fmt::format("{}: {} is not {}, which column {} holds", flag, in_quotes(condition.value),
                    dates ? "a date such as 2024-01-31" : "a number", in_quotes(condition.column)));
  }
}

bool Comparison::holds(double value) const {
  return value < value_ ? if_below_ : value > value_ ? if_above_ : if_equal_;
}

bool Comparison::holds(std::string_view text) const {
  const bool is_equal = ignores_case_ ? folded(text) == key_ : level_key(text) == key_;
  return is_equal == if_equal_;
}

}  // namespace basisfit
