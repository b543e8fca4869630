#include "dataset/levels.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

void warn_of_lookalikes(const Input& input) {
  std::unordered_map<std::string, const std::string*> by_look;
  for (const std::string& level : input.levels) {
    if (level.find_first_not_of("0123456789") == std::string::npos && input.levels.size() > 1000) {
      continue;  // Folding a million identifiers would take longer than their fit.
    }
    std::string look = folded(level);
    if (look.ends_with('.')) look.pop_back();
    if (const auto [twin, added] = by_look.emplace(look, &level); !added) {
      (folded(*twin->second) == folded(level) ? note : warn)(fmt::format(
          "column {}: the levels {} and {} differ only in case or form, and count as two",
          in_quotes(input.name), in_quotes(*twin->second), in_quotes(level)));
      return;
    }
  }
}

bool is_called(const Input& input, const std::string& name) {
  return input.is_category() && (folded(name) == folded(input.name) || name == input.source);
}

void put_first(const Schema& schema, Input& input, const std::string& baseline) {
  const std::optional<std::size_t> place = schema.find_level(input, baseline);
  if (!place) {
    const std::string nearest = suggestion(baseline, input.levels);
    throw Error(fmt::format("{}: no training row has {} in {}", option::kBaseline,
                            in_quotes(baseline), in_quotes(input.name)),
                nearest.empty() ? "its levels are " + listed(input.levels) : nearest);
  }
  const auto level = input.levels.begin() + static_cast<std::ptrdiff_t>(*place);
  std::rotate(input.levels.begin(), level, level + 1);
}

}  // namespace

void sort_by_value(std::vector<std::string>& texts) {
  std::vector<std::pair<double, std::string>> sorted;
  sorted.reserve(texts.size());
  bool are_numbers = true;
  for (std::string& text : texts) {
    const std::optional<double> value = are_numbers ? typed_number(text) : std::nullopt;
    are_numbers = value.has_value();
    sorted.emplace_back(value.value_or(0), std::move(text));
  }
  for (auto& entry : sorted) entry.first = are_numbers ? entry.first : 0;
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
  for (std::size_t k = 0; k < texts.size(); ++k) texts[k] = std::move(sorted[k].second);
}

void learn_levels(const Schema& schema, Input& input, const TextWeights& texts, double gap_weight,
                  const RowRules& rules) {
  std::vector<std::string> sorted = texts.index.texts();
  if (input.is_derived() || !input.source.empty()) {
    sort_by_value(sorted);
  } else {
    std::ranges::sort(sorted);
  }

  // Of 2 and 2.0, the first names the level.
  TextWeights weights;
  input.levels.clear();
  for (const std::string& text : sorted) {
    if (weights.add(level_key(text), texts.of(text))) input.levels.push_back(text);
  }
  warn_of_lookalikes(input);
  const bool impute = (rules.missing == Missing::impute || input.fill) && !input.is_derived();
  if (impute && gap_weight > 0 && weights.add(kMissingLevel, gap_weight))
    input.levels.emplace_back(kMissingLevel);
  for (const auto& [name, baseline] : rules.baselines) {
    // The early rows of a backtest may not have reached that level.
    if (is_called(input, name) && (!rules.is_split() || schema.find_level(input, baseline)))
      put_first(schema, input, baseline);
  }

  input.level_weights.clear();
  for (const std::string& level : input.levels) {
    input.level_weights.push_back(weights.of(level_key(level)));
  }
  if (impute) input.fill = level_for_gaps(input);
  if (input.levels.size() == 1) {
    note(fmt::format("column {} has the one level {}", in_quotes(input.name),
                     in_quotes(input.levels.front())));
  }
}

void require_known_baselines(const Schema& schema, const RowRules& rules) {
  for (const auto& entry : rules.baselines) {
    const std::string& name = entry.first;
    if (std::ranges::any_of(schema.inputs, [&](const Input& x) { return is_called(x, name); })) {
      continue;
    }
    std::vector<std::string> categories;
    for (const Input& input : schema.inputs) {
      if (input.is_category()) categories.push_back(input.name);
    }
    throw UsageError(
        fmt::format("{}: {} is not a category of this model", option::kBaseline, in_quotes(name)),
        categories.empty()
            ? fmt::format("it has none; {} makes one of numbers", option::kCategorical)
            : "its categories are " + listed(categories));
  }
}

double level_for_gaps(const Input& input) {
  const auto level = std::ranges::find(input.levels, kMissingLevel);
  return level == input.levels.end() ? 0 : static_cast<double>(level - input.levels.begin());
}

}  // namespace basisfit
