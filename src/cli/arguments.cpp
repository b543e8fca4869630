#include "cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "support/error.h"
#include "support/text.h"

namespace basisfit {

std::optional<std::uint64_t> typed_whole(std::string_view text, std::uint64_t least,
                                         std::uint64_t most) {
  const double value = typed_number(text).value_or(-1);
  const bool within = value >= static_cast<double>(least) && value <= static_cast<double>(most);
  if (!within || value != std::floor(value)) return {};
  return static_cast<std::uint64_t>(value);
}

void Arguments::add(const Flag& flag, std::vector<std::string> values) {
  Given& given = given_[flag.name()] = {std::move(values)};
  if (flag.choices.empty()) return;
  given.choice = std::ranges::find(flag.choices, given.values.front()) - flag.choices.begin();
  if (given.choice < flag.choices.size()) return;
  reject(flag.name(), fmt::format("one of {}", fmt::join(flag.choices, ", ")),
         suggestion(given.values.front(), flag.choices));
}

std::optional<std::string> Arguments::text(const std::string& flag) const {
  if (!has(flag)) return {};
  return given_.at(flag).values.front();
}

std::vector<std::string> Arguments::texts(const std::string& flag) const {
  return has(flag) ? given_.at(flag).values : std::vector<std::string>();
}

std::optional<double> Arguments::number(const std::string& flag, bool (*allowed)(double),
                                        std::string_view rule) const {
  if (!has(flag)) return {};
  const std::optional<double> value = typed_number(*text(flag));
  if (!value || !allowed(*value)) reject(flag, rule);
  return value;
}

std::optional<double> Arguments::positive(const std::string& flag) const {
  return number(
      flag, [](double x) { return x > 0 && std::isfinite(x); }, "a number above 0");
}

std::optional<double> Arguments::fraction(const std::string& flag) const {
  return number(
      flag, [](double x) { return x > 0 && x < 1; }, "a number above 0 and below 1");
}

std::optional<std::uint64_t> Arguments::whole(const std::string& flag, std::uint64_t least,
                                              std::uint64_t most) const {
  if (!has(flag)) return {};
  const auto value = typed_whole(*text(flag), least, most);
  if (!value) reject(flag, fmt::format("a whole number from {} to {}", least, most));
  return value;
}

std::vector<double> Arguments::numbers(const std::string& flag) const {
  std::vector<double> values;
  for (const std::string& part : split_list(text(flag).value())) {
    const std::optional<double> value = typed_number(part);
    if (!value) reject(flag, "a number, or numbers with commas between them");
    values.push_back(*value);
  }
  return values;
}

void Arguments::refuse(const std::vector<std::string>& flags, std::string_view reason,
                       const std::string& hint) const {
  for (const std::string& flag : flags) {
    if (has(flag)) throw UsageError(fmt::format("{} {}", flag, reason), hint);
  }
}

void Arguments::refuse_all(const FlagGroup& group, std::string_view reason,
                           const std::string& hint) const {
  for (const Flag& flag : group.flags) refuse({flag.name()}, reason, hint);
}

void Arguments::exclude(const std::string& flag, const std::vector<std::string>& others,
                        const std::string& hint) const {
  if (has(flag)) refuse(others, "cannot go with " + flag, hint);
}

void Arguments::reject(const std::string& flag, std::string_view rule,
                       const std::string& hint) const {
  throw UsageError(fmt::format("{}: {} is not {}", flag, in_quotes(*text(flag)), rule), hint);
}

}  // namespace basisfit
