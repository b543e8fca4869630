#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "dataset/row_rules.h"
#include "dataset/schema.h"

namespace basisfit {

inline constexpr const char* kMissingLevel = "(missing)";

/// A text of a category, and the total weight of the training rows that have it.
struct TextWeight {
  std::string_view text;
  double weight;
};

/// Sets a category's levels, their weights and its fill. Levels come in byte order; those of
/// factor() and the calendar, by value. A chosen baseline goes first. A text may come twice.
void learn_levels(const Schema& schema, Input& input, std::vector<TextWeight> texts,
                  double gap_weight, const RowRules& rules);

/// An error if --baseline names what is not a category of the schema.
void require_known_baselines(const Schema& schema, const RowRules& rules);

/// The places of these texts in byte order or, if asked and all are numbers, by their values.
std::vector<std::uint32_t> order_of(std::span<const std::string_view> texts, bool by_value);

/// The level (missing) or, if training had no gaps, the baseline: a level without rows has no
/// weight.
double level_for_gaps(const Input& input);

}  // namespace basisfit
