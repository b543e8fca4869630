#include "dataset/text_targets.h"

#include <map>
#include "support/error.h"
#include "support/messages.h"
#include "support/option.h"
#include "support/text.h"
#include "table/numbers.h"

namespace basisfit {
namespace {

std::string baseline_of(const Target& target, const RowRules& rules) {
  for (const auto& [name, level] : rules.baselines) {
    if (folded(name) == folded(target.name)) return level;
  }
  return "";
}

std::string folded_key(std::string_view text) { return folded(level_key(text)); }

Texts two_levels(Table& table, const Target& target, const RowRules& rules) {
  constexpr std::size_t kMostCounted = 1000;
  const std::size_t column = table.find(target.name);
  std::map<std::string, std::string> by_key, by_folded_key;
  for (const std::string& text : table.levels(column)) {
    if (by_key.size() <= kMostCounted) by_key.try_emplace(std::string(level_key(text)), text);
  }
  for (const auto& [key, text] : by_key) by_folded_key.try_emplace(folded_key(key), text);
  Texts levels;
  for (const auto& entry : by_key.size() == 2 && by_folded_key.size() == 1 ? by_key : by_folded_key)
    levels.push_back(entry.second);
  if (levels.size() != 2) {
    table.require_plain_text(column);
    throw Error(
        fmt::format(
            "{}: the target {} holds text, not numbers, with {} in place of two: {}", table.name(),
            in_quotes(target.name),
            levels.size() > kMostCounted ? "over 1000 levels" : counted(levels.size(), "level"),
            listed(levels, 5)),
        fmt::format("a target of two levels gets a logistic model, so keep two with {}, or mark "
                    "words as missing "
                    "with {}; or name another column with {}",
                    option::kWhere, option::kNa, option::kTarget));
  }
  const std::string baseline = baseline_of(target, rules);
  if (baseline.empty() ? typed_number(levels[0]) && typed_number(levels[1]) &&
                             typed_number(levels[0]) > typed_number(levels[1])
                       : level_of_target(levels, baseline) == 1)
    std::swap(levels[0], levels[1]);
  if (!baseline.empty() && level_of_target(levels, baseline) != 0) {
    throw Error(fmt::format("{}: no row has {} in {}", option::kBaseline, in_quotes(baseline),
                            in_quotes(target.name)),
                "its levels are " + listed(levels));
  }
  note(fmt::format("a logistic model of the probability that {} is {}, and not {}",
                   in_quotes(target.name), in_quotes(levels[1]), in_quotes(levels[0])));
  return levels;
}

}  // namespace

void settle_text_targets(Table& table, Schema& schema, const Loss* asked, const RowRules& rules) {
  std::vector<Target> targets = targets_of(schema);
  const auto is_text = [](const Target& target) { return target.reading == Reading::category; };
  const auto text = std::ranges::find_if(targets, is_text);
  if (text == targets.end()) return;
  if ((asked != nullptr && asked != &binomial_loss()) || schema.log_target || schema.error_column ||
      !std::ranges::all_of(targets, is_text)) {
    table.require_plain_text(table.find(text->name));
    throw Error(
        fmt::format("{}: the target {} holds text, not numbers", table.name(),
                    in_quotes(text->name)),
        fmt::format(
            "text of two levels gets a logistic model, which cannot go with another {}, {}, {}, "
            "{}, {} or targets of numbers",
            option::kFamily, option::kLoss, option::kQuantile, option::kLogTarget,
            option::kErrors));
  }
  for (Target& target : targets) target.levels = two_levels(table, target, rules);
  schema.target_levels = targets.front().levels;
  if (targets.size() > 1) schema.targets = std::move(targets);
  schema.loss = &binomial_loss();
}

std::size_t level_of_target(const Texts& levels, std::string_view text) {
  const auto exact = std::ranges::find(levels, level_key(text), level_key);
  return (exact != levels.end() ? exact : std::ranges::find(levels, folded_key(text), folded_key)) -
         levels.begin();
}

}  // namespace basisfit
