#include "cli/flags/arguments.h"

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
  const std::string value = values.front();
  given_[flag.name()] = std::move(values);
  if (flag.choices.empty() || std::ranges::count(flag.choices, value) > 0) return;
  reject(flag, fmt::format("one of {}", fmt::join(flag.choices, ", ")),
         suggestion(value, flag.choices));
}

std::optional<std::string> Arguments::text(const Flag& flag) const {
  if (!has(flag)) return {};
  return given_.at(flag.name()).front();
}

std::vector<std::string> Arguments::texts(const Flag& flag) const {
  return has(flag) ? given_.at(flag.name()) : std::vector<std::string>();
}

std::optional<double> Arguments::number(const Flag& flag, bool (*allowed)(double),
                                        std::string_view rule) const {
  if (!has(flag)) return {};
  const std::optional<double> value = typed_number(*text(flag));
  if (!value || !allowed(*value)) reject(flag, rule);
  return value;
}

std::optional<double> Arguments::positive(const Flag& flag) const {
  return number(
      flag, [](double x) { return x > 0 && std::isfinite(x); }, "a number above 0");
}

std::optional<double> Arguments::fraction(const Flag& flag) const {
  return number(
      flag, [](double x) { return x > 0 && x < 1; }, "a number above 0 and below 1");
}

std::optional<std::uint64_t> Arguments::whole(const Flag& flag, std::uint64_t least,
                                              std::uint64_t most) const {
  if (!has(flag)) return {};
  const auto value = typed_whole(*text(flag), least, most);
  if (!value) reject(flag, fmt::format("a whole number from {} to {}", least, most));
  return value;
}

std::vector<double> Arguments::numbers(const Flag& flag) const {
  std::vector<double> values;
  for (const std::string& part : split_list(text(flag).value())) {
    if (const std::optional<double> value = typed_number(part)) {
      values.push_back(*value);
      continue;
    }
    constexpr std::uint64_t kLargestEnd = 10'000;
    const std::vector<std::string> ends = split_list(part, ':');
    const auto from = typed_whole(ends.front(), 0, kLargestEnd),
               to = typed_whole(ends.back(), 0, kLargestEnd);
    if (ends.size() != 2 || !from || !to || *from > *to)
      reject(flag, "a number, or numbers with commas between them",
             "2:9 stands for the whole numbers from 2 up to 9");
    for (std::uint64_t value = *from; value <= *to; ++value)
      values.push_back(static_cast<double>(value));
  }
  return values;
}

void Arguments::refuse(const std::vector<Flag>& flags, std::string_view reason,
                       const std::string& hint) const {
  for (const Flag& flag : flags) {
    if (has(flag)) throw UsageError(fmt::format("{} {}", flag.name(), reason), hint);
  }
}

void Arguments::exclude(const Flag& flag, const std::vector<Flag>& others,
                        const std::string& hint) const {
  if (has(flag)) refuse(others, "cannot go with " + flag.name(), hint);
}

void Arguments::reject(const Flag& flag, std::string_view rule, const std::string& hint) const {
  throw UsageError(fmt::format("{}: {} is not {}", flag.name(), in_quotes(*text(flag)), rule),
                   hint);
}

}  // namespace basisfit
