#include "dataset/row_assigner.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "support/text.h"

namespace basisfit {

RowAssigner::RowAssigner(const Schema& schema, const RowRules& rules, const FieldMap& layout)
    : schema_(schema),
      rules_(rules),
      layout_(layout),
      fold_draws_(rules.seed, Random::Purpose::folds),
      deck_(rules.folds),
      holdout_draws_(rules.seed, Random::Purpose::holdout) {
  tally_.missing.resize(layout.fields.size());
  std::iota(deck_.begin(), deck_.end(), 0);
}

std::vector<Group> RowAssigner::deal(const Block& block) {
  std::vector<Group> groups(block.rows(), kLeftOut);
  auto incomplete = block.incomplete.begin();
  for (std::size_t row = 0; row < groups.size(); ++row) {
    const bool has_gap = incomplete != block.incomplete.end() && *incomplete == row;
    if (has_gap) ++incomplete;
    if (layout_.weight && !has_weight(block, row)) continue;
    if (has_gap && lacks_a_value(block, row)) continue;
    if (schema_.log_target && rules_.missing != Missing::keep) require_positive_target(block, row);

    if (layout_.condition ? meets_condition(block, row)
                          : rules_.holdout > 0 && next_is_held_out()) {
      groups[row] = kTestSet;
      ++tally_.test;
    } else {
      groups[row] = layout_.fold ? labelled_fold(block, row) : next_fold();
      ++tally_.training;
    }
  }
  tally_.read += groups.size();
  return groups;
}

bool RowAssigner::lacks_a_value(const Block& block, std::size_t row) {
  bool lacking = false;
  for (std::size_t field = 0; field < layout_.fields.size(); ++field) {
    if (!std::isnan(block.row(row)[field])) continue;
    const bool is_input = field < schema_.inputs.size();
    if (is_input && (rules_.missing == Missing::impute || schema_.inputs[field].fill)) continue;
    if (field == layout_.target && rules_.missing == Missing::keep) continue;
    if (rules_.missing == Missing::error) {
      throw Error(fmt::format("{}: column {}: the value is missing", block.place(row),
                              in_quotes(layout_.names[field])),
                  is_input && layout_.inputs_are_chosen
                      ? "fill it in, or use --missing drop or --missing impute"
                      : "fill it in, or use --missing drop");
    }
    ++tally_.missing[field];
    lacking = true;
  }
  if (lacking) ++tally_.dropped;
  return lacking;
}

bool RowAssigner::has_weight(const Block& block, std::size_t row) const {
  const double weight = block.row(row)[*layout_.weight];
  if (weight < 0) {
    throw Error(fmt::format("{}: column {}: the row weight {} is negative", block.place(row),
                            in_quotes(layout_.names[*layout_.weight]), weight),
                "--row-weights takes values of 0 or more");
  }
  return weight != 0;
}

void RowAssigner::require_positive_target(const Block& block, std::size_t row) const {
  const double value = block.row(row)[*layout_.target];
  if (value > 0) return;
  throw Error(fmt::format("{}: column {}: {} has no logarithm", block.place(row),
                          in_quotes(schema_.target), value),
              "--log-target needs a target above 0");
}

bool RowAssigner::meets_condition(const Block& block, std::size_t row) const {
  const std::size_t field = *layout_.condition;
  const Condition& condition = *rules_.test_where;
  const double value = block.row(row)[field];
  if (layout_.fields[field].reading == Reading::category) {
    return level_key(block.texts[field][static_cast<std::size_t>(value)]) ==
           level_key(layout_.condition_text);
  }
  if (value == layout_.condition_value) return condition.relation.ends_with('=');
  return condition.relation.starts_with(value < layout_.condition_value ? '<' : '>');
}

// One row is drawn from each stretch of 1/holdout rows, so the share is met to within a row.
bool RowAssigner::next_is_held_out() {
  const std::uint64_t position = tally_.training + tally_.test;
  if (position == stratum_end_) {
    const double end = std::round(static_cast<double>(++strata_) / rules_.holdout);
    stratum_end_ = static_cast<std::uint64_t>(std::min(end, 0x1p62));
    held_row_ = position + holdout_draws_.below(stratum_end_ - position);
  }
  return position == held_row_;
}

// Each run of K rows gets a permutation of the folds: one step of Fisher–Yates per row.
Group RowAssigner::next_fold() {
  const std::size_t left = deck_.size() - dealt_;
  if (left > 1) std::swap(deck_[dealt_], deck_[dealt_ + fold_draws_.below(left)]);
  const Group fold = deck_[dealt_];
  dealt_ = left == 1 ? 0 : dealt_ + 1;
  return fold;
}

Group RowAssigner::labelled_fold(const Block& block, std::size_t row) {
  const std::size_t field = *layout_.fold;
  const std::string& label = block.texts[field][static_cast<std::size_t>(block.row(row)[field])];
  const auto [entry, added] =
      fold_of_label_.try_emplace(std::string(level_key(label)), fold_of_label_.size());
  if (added) tally_.fold_labels.push_back(label);
  if (fold_of_label_.size() > kMostFolds) {
    throw Error(fmt::format("{}: column {} names more than {} folds", block.place(row),
                            in_quotes(layout_.names[field]), kMostFolds),
                "give --fold-column a column with a few distinct values");
  }
  return entry->second;
}

}  // namespace basisfit
