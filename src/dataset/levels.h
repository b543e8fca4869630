#pragma once

#include <string>
#include <unordered_map>

#include "dataset/row_rules.h"
#include "dataset/schema.h"
#include "support/text_index.h"

namespace basisfit {

inline constexpr const char* kMissingLevel = "(missing)";

/// The total weight of the training rows that have each text.
struct TextWeights {
  TextIndex index;
  std::vector<double> weights;

  /// Returns whether the text is new.
  bool add(std::string_view text, double weight) {
    const std::uint32_t number = index.add(text);
    const bool is_new = number == weights.size();
    (is_new ? weights.emplace_back() : weights[number]) += weight;
    return is_new;
  }
  [[nodiscard]] double of(std::string_view text) const { return weights[index.find(text)]; }
};

/// Sets a category's levels, their weights and its fill. Levels come in byte order; those of
/// factor() and the calendar, by value. A chosen baseline goes first.
void learn_levels(const Schema& schema, Input& input, const TextWeights& texts, double gap_weight,
                  const RowRules& rules);

/// An error if --baseline names what is not a category of the schema.
void require_known_baselines(const Schema& schema, const RowRules& rules);

/// Sorts by value if all the texts are numbers, and otherwise in byte order.
void sort_by_value(std::vector<std::string>& texts);

/// The level (missing) or, if training had no gaps, the baseline: a level without rows has no
/// weight.
double level_for_gaps(const Input& input);

}  // namespace basisfit
