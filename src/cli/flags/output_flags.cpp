#include "cli/flags/output_flags.h"

namespace basisfit {

FlagGroup output_flags(std::vector<Flag> own) {
  own.insert(own.end(), {flag::kFormat, flag::kVerbatim});
  return {"Output", std::move(own)};
}

TableStyle table_style(const Arguments& arguments) {
  return {arguments.choice(flag::kFormat), arguments.has(flag::kVerbatim)};
}

double level_from(const Arguments& arguments) {
  return arguments.fraction(flag::kLevel).value_or(Interval().level);
}

std::optional<Interval> interval_from(const Arguments& arguments) {
  const std::optional<Interval::Of> of = arguments.choice(flag::kInterval);
  if (!of) return {};
  return Interval{*of, level_from(arguments)};
}

}  // namespace basisfit
