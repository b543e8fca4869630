#include "cli/flags/grid_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "dataset/encoder.h"
#include "support/text.h"
#include "table/dates.h"

namespace basisfit {
namespace {

constexpr std::uint64_t kMostGridPoints = 10'000'000;

std::optional<double> typed_value(std::string_view text, Reading reading) {
  if (reading != Reading::date) return typed_number(text);
  const std::optional<TypedDate> date = typed_date(text);
  return date ? std::optional(date->days) : std::nullopt;
}

/// The UTC offset of the date that a flag's value starts with.
std::optional<double> offset_in(std::string_view text) {
  for (std::size_t end = text.size(); end != text.npos && end > 0; end = text.rfind(':', end - 1)) {
    if (const auto date = typed_date(text.substr(0, end))) return date->utc_offset;
  }
  return {};
}

/// The input that a flag's value starts with, and what follows its "=".
std::optional<std::pair<std::size_t, std::string>> named_input(const std::string& text,
                                                               const Schema& schema) {
  for (const bool exactly : {true, false}) {
    for (std::size_t j = 0; j < read_inputs(schema).size(); ++j) {
      const std::string& name = schema.inputs[j].column();
      const std::string start = text.substr(0, name.size());
      if (start != name && (exactly || folded(start) != folded(name))) continue;
      if (text.size() == name.size() || text[name.size()] == '=')
        return std::pair(j, text.substr(std::min(text.size(), name.size() + 1)));
    }
  }
  return {};
}

[[noreturn]] void reject_input(const Flag& flag, const std::string& text, const Schema& schema) {
  std::vector<std::string> names;
  for (const Input& input : read_inputs(schema)) names.push_back(input.column());
  throw UsageError(
      fmt::format("{}: {} names no input of the model{}", flag.name(), in_quotes(text),
                  sole_number_input(schema) == nullptr &&
                          typed_number(split_list(text, ':').back()) && text.find('=') == text.npos
                      ? ", and a grid without a name needs a model of one number"
                      : ""),
      fmt::format("write {} {}, for one of {}", flag.name(), flag.value, listed(names)));
}

double value_of(const Flag& flag, const std::string& text, const Schema& schema,
                const Input& input) {
  if (input.is_category()) {
    if (const auto level = schema.find_level(input, composed(trimmed(text))))
      return static_cast<double>(*level);
    throw UsageError(fmt::format("{}: {} has no level {}", flag.name(), in_quotes(input.column()),
                                 in_quotes(text)),
                     "its levels are " + listed(input.levels.all()));
  }
  const std::optional<double> value = typed_value(text, input.reading);
  if (value && std::isfinite(*value)) return *value;
  throw UsageError(
      fmt::format("{}: {} is not {}", flag.name(), in_quotes(text),
                  input.reading == Reading::date ? "a date such as 2024-01-31" : "a number"));
}

std::vector<double> grid_values(const std::string& text, const Schema& schema, std::size_t j,
                                std::size_t usual_count) {
  const Input& input = schema.inputs[j];
  std::vector<double> levels;
  const bool is_list = input.is_category() || text.find(',') != text.npos;
  if (is_list && !text.empty()) {
    for (const std::string& level : split_list(text))
      levels.push_back(value_of(flag::kGrid, level, schema, input));
  }
  for (std::size_t level = 0; text.empty() && level < input.levels.size(); ++level) {
    if (!is_absent(schema, j, static_cast<double>(level)))
      levels.push_back(static_cast<double>(level));
  }
  if (is_list) return levels;

  const std::size_t colon = text.rfind(':');
  const auto count =
      text.empty() ? usual_count : typed_whole(text.substr(colon + 1), 2, kMostGridPoints);
  const auto ends =
      colon == text.npos ? input.extent : ends_in(text.substr(0, colon), input.reading);
  if (!count || !ends) {
    throw UsageError(fmt::format("--grid: {} is not N or FROM:TO:N, with N from 2 to {}",
                                 in_quotes(text), kMostGridPoints),
                     input.reading == Reading::date ? "for example 2024-01-01:2024-12-31:366"
                                                    : "for example 200, or 0:1:200");
  }
  if (input.positive && std::min(ends->low, ends->high) <= 0)
    throw UsageError(
        fmt::format("--grid: {} is not above 0, as the model's logarithm needs", in_quotes(text)));
  return evenly_spaced(ends->low, ends->high, *count);
}

}  // namespace

// A time has colons of its own, so each colon is tried.
std::optional<Extent> ends_in(std::string_view text, Reading reading) {
  for (auto colon = text.find(':'); colon != text.npos; colon = text.find(':', colon + 1)) {
    const auto from = typed_value(text.substr(0, colon), reading);
    const auto to = typed_value(text.substr(colon + 1), reading);
    if (from && to && std::isfinite(*from) && std::isfinite(*to)) return Extent{*from, *to};
  }
  return {};
}

InputGrid::InputGrid(const Arguments& arguments, const Model& model) : schema_(model.schema) {
  // Of a number without a range, its two ends are compared.
  const std::size_t usual_count = arguments.has(flag::kDifferences) ? 2 : 101;
  const Input* sole = sole_number_input(schema_);
  for (const std::string& text : arguments.texts(flag::kGrid)) {
    auto named = sole != nullptr && typed_number(text) ? std::nullopt : named_input(text, schema_);
    if (!named && sole != nullptr && text.find('=') == text.npos) named = {0, text};
    if (!named) reject_input(flag::kGrid, text, schema_);
    varied_.push_back({named->first, grid_values(named->second, schema_, named->first, usual_count),
                       offset_in(split_list(named->second).front())});
  }
  for (const std::string& text : arguments.texts(flag::kAt)) {
    const auto named = named_input(text, schema_);
    if (!named) reject_input(flag::kAt, text, schema_);
    fixed_.push_back({named->first,
                      {value_of(flag::kAt, named->second, schema_, schema_.inputs[named->first])},
                      offset_in(named->second)});
  }
  std::set<std::size_t> given;
  for (const std::vector<Values>* list : {&varied_, &fixed_}) {
    for (const auto& [input, values, utc_offset] : *list) {
      if (!given.insert(input).second)
        throw UsageError(fmt::format("--grid and --at name {} twice",
                                     in_quotes(schema_.inputs[input].column())));
      if ((size_ *= values.size()) > kMostGridPoints)
        throw UsageError(fmt::format("--grid has more than {} points", kMostGridPoints));
    }
  }
}

std::vector<std::size_t> InputGrid::inputs() const {
  std::vector<std::size_t> all;
  for (const Values& one : varied_.empty() ? fixed_ : varied_) all.push_back(one.input);
  return all;
}

std::vector<std::string> InputGrid::names() const {
  std::vector<std::string> all;
  for (const std::size_t j : inputs()) all.push_back(schema_.inputs[j].column());
  return all;
}

// A column that is both a number and a factor() has two inputs, which move together.
void InputGrid::set(Points& points, std::size_t point, std::size_t input, double value) const {
  const Input& given = schema_.inputs[input];
  for (std::size_t j = 0; j < read_inputs(schema_).size(); ++j) {
    const Input& own = schema_.inputs[j];
    if (own.column() != given.column()) continue;
    const auto text = [&] {
      return given.is_category() ? given.levels[static_cast<std::size_t>(value)]
                                 : fmt::to_string(value);
    };
    points.set(point, j, j == input ? value : value_of(flag::kGrid, text(), schema_, own));
  }
}

Points InputGrid::points(std::size_t first, std::size_t count) const {
  Points points(schema_, count);
  for (std::size_t k = 0; k < count; ++k) {
    std::size_t rest = first + k;
    for (const std::vector<Values>* list : {&varied_, &fixed_}) {
      for (const auto& [input, values, utc_offset] : *list) {
        if (utc_offset && schema_.inputs[input].utc_offset)
          points.set(k, offset_place(schema_, input), *utc_offset);
        set(points, k, input, values[rest % values.size()]);
        rest /= values.size();
      }
    }
  }
  return points;
}

Scenarios InputGrid::scenarios() const {
  constexpr std::size_t kMostScenarios = 10'000;
  if (size_ > kMostScenarios)
    throw UsageError(fmt::format("--average takes a grid of {} points at most", kMostScenarios));
  Scenarios scenarios{points(0, size_), {}};
  for (const std::vector<Values>* list : {&varied_, &fixed_}) {
    for (const auto& [input, values, utc_offset] : *list) {
      if (schema_.inputs[input].utc_offset)
        scenarios.places.push_back(offset_place(schema_, input));
      for (std::size_t j = 0; j < read_inputs(schema_).size(); ++j) {
        if (schema_.inputs[j].column() == schema_.inputs[input].column())
          scenarios.places.push_back(j);
      }
    }
  }
  return scenarios;
}

}  // namespace basisfit
