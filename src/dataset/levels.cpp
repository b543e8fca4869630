#include "dataset/levels.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/messages.h"
#include "support/text.h"
#include "support/text_index.h"

namespace basisfit {
namespace {

void warn_of_lookalikes(const Input& input) {
  std::unordered_map<std::string, const std::string*> by_look;
  for (const std::string& level : input.levels) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    if (input.levels.size() > 1000 && std::ranges::all_of(level, is_digit)) {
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
  Texts levels = input.levels.all();
  if (!place) {
    const std::string nearest = suggestion(baseline, levels);
    throw Error(fmt::format("{}: no training row has {} in {}", option::kBaseline,
                            in_quotes(baseline), in_quotes(input.name)),
                nearest.empty() ? "its levels are " + listed(levels) : nearest);
  }
  const auto at = static_cast<std::ptrdiff_t>(*place);
  std::rotate(levels.begin(), levels.begin() + at, levels.begin() + at + 1);
  std::rotate(input.level_weights.begin(), input.level_weights.begin() + at,
              input.level_weights.begin() + at + 1);
  input.levels = std::move(levels);
}

/// Its first six bytes, as a number that sorts as they do.
double start_of(std::string_view text) {
  std::uint64_t bytes = 0;
  for (std::size_t k = 0; k < 6; ++k)
    bytes = bytes << 8 | (k < text.size() ? static_cast<unsigned char>(text[k]) : 0);
  return static_cast<double>(bytes);
}

}  // namespace

std::vector<std::uint32_t> order_of(std::span<const std::string_view> texts, bool by_value) {
  std::vector<std::pair<double, std::uint32_t>> keys(texts.size());
  for (std::uint32_t k = 0; k < texts.size(); ++k) {
    const std::optional<double> key = by_value ? typed_number(texts[k]) : start_of(texts[k]);
    if (!key) return order_of(texts, false);
    keys[k] = {*key, k};
  }
  const auto comes_first = [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : texts[a.second] < texts[b.second];
  };
  if (!std::ranges::is_sorted(keys, comes_first)) std::ranges::stable_sort(keys, comes_first);
  std::vector<std::uint32_t> order(keys.size());
  for (std::size_t k = 0; k < keys.size(); ++k) order[k] = keys[k].second;
  return order;
}

void learn_levels(const Schema& schema, Input& input, std::vector<TextWeight> texts,
                  double gap_weight, const RowRules& rules) {
  std::vector<std::string_view> spelled(texts.size());
  std::ranges::transform(texts, spelled.begin(), &TextWeight::text);
  std::vector<std::uint32_t> order = order_of(spelled, input.is_derived() || !input.source.empty());
  const bool impute = (rules.missing == Missing::impute || input.fill) && !input.is_derived();
  if (impute && gap_weight > 0) {
    order.push_back(static_cast<std::uint32_t>(texts.size()));
    texts.push_back({kMissingLevel, gap_weight});
  }
  // Of 2 and 2.0, the first names the level. Without such spellings, equal texts are neighbours.
  const bool needs_index = impute || std::ranges::any_of(spelled, [](std::string_view text) {
                             return level_key(text) != text;
                           });
  TextIndex keys;
  Texts levels;
  levels.reserve(texts.size());
  input.level_weights.clear();
  for (const std::uint32_t k : order) {
    const auto [text, weight] = texts[k];
    const std::size_t level =
        needs_index ? keys.add(level_key(text))
                    : levels.size() - (!levels.empty() && levels.back() == text ? 1 : 0);
    if (level == levels.size()) {
      levels.emplace_back(text);
      input.level_weights.push_back(0);
    }
    input.level_weights[level] += weight;
  }
  input.levels = std::move(levels);
  warn_of_lookalikes(input);
  for (const auto& [name, baseline] : rules.baselines) {
    // The early rows of a backtest may not have reached that level.
    if (is_called(input, name) && (!rules.is_split() || schema.find_level(input, baseline)))
      put_first(schema, input, baseline);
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
    const auto is_that_text = [&](const Target& target) {
      return !target.levels.empty() && folded(target.name) == folded(name);
    };
    if (std::ranges::any_of(targets_of(schema), is_that_text)) continue;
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
