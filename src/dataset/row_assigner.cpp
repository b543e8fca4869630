#include "dataset/row_assigner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dataset/groups.h"
#include "dataset/history.h"
#include "support/text.h"

namespace basisfit {

RowAssigner::RowAssigner(const Schema& schema, const RowRules& rules, const FieldMap& field_map)
    : schema_(schema),
      rules_(rules),
      field_map_(field_map),
      fold_draws_(rules.seed, Random::Purpose::folds),
      fold_order_(rules.folds),
      next_in_order_(rules.folds),
      holdout_draws_(rules.seed, Random::Purpose::holdout),
      share_draws_(rules.seed, Random::Purpose::sample) {
  counts_.missing.resize(field_map.fields.size());
  counts_.cost.resize(schema.inputs.size());
  std::iota(fold_order_.begin(), fold_order_.end(), 0);
}

std::vector<RowKey> RowAssigner::assign(const Block& block) {
  std::vector<RowKey> keys(block.rows());
  if (trains_on_complete_rows() && block.incomplete.empty()) {
    if (schema_.loss->family != nullptr) require_targets_in_range(block, 0, keys.size());
    std::uint64_t number = counts_.read;
    for (RowKey& key : keys) {
      key.role = Role::training;
      key.fold = rules_.folds > 1 ? next_fold() : 0;
      key.number = number++;
    }
    counts_.read += keys.size();
    counts_.training += keys.size();
    return keys;
  }
  auto incomplete = block.incomplete.begin();
  for (std::size_t row = 0; row < keys.size(); ++row) {
    keys[row].number = counts_.read++;
    const bool has_gap = incomplete != block.incomplete.end() && *incomplete == row;
    if (has_gap) ++incomplete;
    if (field_map_.weight && !has_weight(block, row) && rules_.purpose != Purpose::predict)
      continue;
    if (has_gap && (lacks_a_value(block, row) || lacks_a_lag(block, row))) continue;
    if (schema_.log_target && rules_.purpose != Purpose::predict) {
      require_positive_target(block, row);
    }
    if (schema_.loss->family != nullptr && rules_.purpose != Purpose::predict)
      require_targets_in_range(block, row, row + 1);
    if (field_map_.error) require_usable_error(block, row);
    place(keys[row], block, row);
    if (keys[row].role == Role::test) ++counts_.test;
    if (keys[row].role == Role::training) ++counts_.training;
  }
  return keys;
}

bool RowAssigner::trains_on_complete_rows() const {
  const bool checks_values = field_map_.weight || field_map_.error || schema_.log_target;
  const bool sets_rows_apart = field_map_.condition || rules_.holdout > 0 || rules_.window ||
                               rules_.held_fold || rules_.trial_share || rules_.set_aside;
  return rules_.purpose == Purpose::fit && !checks_values && !sets_rows_apart && !field_map_.fold &&
         !rules_.fold_input && rules_.origins.empty();
}

void RowAssigner::place(RowKey& key, const Block& block, std::size_t row) {
  key.role = role_of(block, row);
  if (key.role == Role::training) key.fold = fold_of(block, row);
  if (rules_.held_fold) {
    if (key.role == Role::test) key.role = Role::left_out;
    if (key.role == Role::training && key.fold == *rules_.held_fold) key.role = Role::test;
    key.fold = 0;
  }
  if (rules_.set_aside && key.number < rules_.set_aside->size() && (*rules_.set_aside)[key.number])
    key.role = Role::left_out;
  if (rules_.trial_share &&
      (key.role == Role::test || share_draws_.fraction() >= *rules_.trial_share))
    key.role = Role::left_out;
}

Role RowAssigner::role_of(const Block& block, std::size_t row) {
  const bool is_test = is_test_row(block, row);
  if (!rules_.window) return is_test ? Role::test : Role::training;
  const double time = block.row(row)[*field_map_.time];
  if (is_test || time > rules_.window->end) return Role::left_out;
  return time > rules_.window->origin ? Role::test : Role::training;
}

bool RowAssigner::is_test_row(const Block& block, std::size_t row) {
  if (rules_.purpose != Purpose::fit) return true;
  if (field_map_.condition) return meets_condition(block, row);
  return rules_.holdout > 0 && is_held_out(block, row);
}

bool RowAssigner::lacks_a_value(const Block& block, std::size_t row) {
  bool lacking = false, lacks_only_target = true, lacks_named = false;
  for (std::size_t field = 0; field < field_map_.fields.size(); ++field) {
    if (!std::isnan(block.row(row)[field])) continue;
    const bool is_input = field < schema_.inputs.size();
    if (is_input ? schema_.inputs[field].is_derived() || schema_.inputs[field].lag
                 : field_map_.fields[field].reading == Reading::utc_offset)
      continue;
    if (is_input && (rules_.missing == Missing::impute || schema_.inputs[field].fill)) continue;
    const bool is_target = field_map_.is_target(field);
    const bool prediction_can_lack_it = is_target || field == field_map_.error ||
                                        field == field_map_.time || field == field_map_.weight;
    if (prediction_can_lack_it && rules_.purpose == Purpose::predict) continue;
    if (is_target && field_map_.targets.size() > 1 && rules_.missing != Missing::error) continue;
    if (!is_input && is_for_training_only(field) && is_named_as_test(block, row)) continue;
    if (!is_target) lacks_only_target = false;
    if (rules_.missing == Missing::error) {
      throw Error(fmt::format("{}: column {}: the value is missing", block.place(row),
                              in_quotes(field_map_.names[field])),
                  is_input && field_map_.inputs_are_chosen
                      ? fmt::format("fill it in, or use {} drop or {} impute", option::kMissing,
                                    option::kMissing)
                      : fmt::format("fill it in, or use {} drop", option::kMissing));
    }
    ++counts_.missing[field];
    lacking = true;
    lacks_named = lacks_named || !field_map_.is_by_default[field];
  }
  if (lacking) ++counts_.dropped;
  if (lacking && !lacks_named) {
    ++counts_.dropped_by_default;
    for (std::size_t j = 0; j < read_inputs(schema_).size(); ++j)
      counts_.cost[j] += std::isnan(block.row(row)[j]) ? 1 : 0;
  }
  if (lacking && lacks_only_target && rules_.has_other_targets && rules_.holdout > 0)
    is_held_out(block, row);
  return lacking;
}

bool RowAssigner::lacks_a_lag(const Block& block, std::size_t row) {
  for (std::size_t j = 0; field_map_.place && j < schema_.inputs.size(); ++j) {
    if (!schema_.inputs[j].lag || !std::isnan(block.row(row)[j])) continue;
    ++counts_.without_lags;
    const History& history = *rules_.history;
    const auto place = static_cast<std::uint32_t>(block.row(row)[*field_map_.place]);
    if (place == History::kNowhere ||
        history.time(place) > history.timeline(history.group(place)).last)
      ++counts_.without_past;
    return true;
  }
  return false;
}

bool RowAssigner::is_for_training_only(std::size_t field) const {
  return field == field_map_.fold || std::ranges::count(field_map_.clusters, field) > 0;
}

bool RowAssigner::is_named_as_test(const Block& block, std::size_t row) const {
  return field_map_.condition && !std::isnan(block.row(row)[*field_map_.condition]) &&
         meets_condition(block, row);
}

bool RowAssigner::has_weight(const Block& block, std::size_t row) const {
  const double weight = block.row(row)[*field_map_.weight];
  if (weight < 0) {
    throw Error(fmt::format("{}: column {}: the row weight {} is negative", block.place(row),
                            in_quotes(field_map_.names[*field_map_.weight]), weight),
                fmt::format("{} takes values of 0 or more", option::kRowWeights));
  }
  return weight != 0;
}

void RowAssigner::require_usable_error(const Block& block, std::size_t row) const {
  const double error = block.row(row)[*field_map_.error];
  if (std::isnan(error) || (error > 0 && std::isnormal(1 / (error * error)))) return;
  throw Error(fmt::format("{}: column {}: {} cannot be a standard deviation", block.place(row),
                          in_quotes(field_map_.names[*field_map_.error]), error),
              fmt::format("{} takes values from 1e-150 to 1e150", option::kErrors));
}

void RowAssigner::require_positive_target(const Block& block, std::size_t row) const {
  const double value = block.row(row)[*field_map_.target];
  if (!(value <= 0)) return;
  throw Error(fmt::format("{}: column {}: {} has no logarithm", block.place(row),
                          in_quotes(schema_.target), value),
              fmt::format("{} needs a target above 0", option::kLogTarget));
}

void RowAssigner::require_targets_in_range(const Block& block, std::size_t first, std::size_t end) {
  const Family family = *schema_.loss->family;
  for (const std::optional<std::size_t>& field : field_map_.targets) {
    if (field_map_.fields[*field].is_text()) continue;
    // Counted without a branch, as targets on the edge of the range come at random.
    std::size_t inner = 0, usable = 0;
    for (std::size_t row = first; row < end; ++row) {
      const double value = block.row(row)[*field];
      const auto count = [](bool holds) -> std::size_t { return holds; };
      inner += count(value > family.least) & count(value < family.most);
      usable += count(!(value < family.least)) & count(!(value > family.most));
    }
    counts_.has_inner_targets = counts_.has_inner_targets || inner > 0;
    if ((family.is_closed ? usable : inner) == end - first) continue;
    std::size_t row = first;
    while (row < end &&
           (family.admits(block.row(row)[*field]) || std::isnan(block.row(row)[*field])))
      ++row;
    if (row == end) continue;
    const double value = block.row(row)[*field];
    const std::string& name = field_map_.names[*field];
    throw Error(
        fmt::format("{}: column {}: {} {} needs a target {}, and this is {}", block.place(row),
                    in_quotes(name), option::kFamily, schema_.loss->name, family.range, value),
        family.link == Link::logit
            ? fmt::format(
                  "for two codes such as 1 and 2, add {} {}; for counts of events, give their "
                  "share, with the trials in {}",
                  option::kCategorical, shell_word(name), option::kRowWeights)
            : fmt::format("correct the row, or treat it as missing with {}={}", option::kNa,
                          value));
  }
}

bool RowAssigner::meets_condition(const Block& block, std::size_t row) const {
  const std::size_t field = *field_map_.condition;
  return field_map_.fields[field].is_text() ? field_map_.test_rule->holds(block.text(row, field))
                                            : field_map_.test_rule->holds(block.row(row)[field]);
}

// Each group is dealt as a file of its own rows would be, so all follow one sequence.
bool RowAssigner::is_held_out(const Block& block, std::size_t row) {
  if (field_map_.groups.empty()) return next_is_held_out();
  const std::uint64_t position = dealt_by_group_[key_of(block, row, field_map_.groups)]++;
  if (position == dealt_.size()) dealt_.push_back(next_is_held_out());
  return dealt_[position];
}

// One row is drawn from each stretch of 1/holdout rows, so the share is met to within a row.
bool RowAssigner::next_is_held_out() {
  const std::uint64_t position = rows_dealt_++;
  if (position == stratum_end_) {
    const double end = std::round(static_cast<double>(++strata_) / rules_.holdout);
    stratum_end_ = static_cast<std::uint64_t>(std::min(end, 0x1p62));
    held_row_ = position + holdout_draws_.below(stratum_end_ - position);
  }
  return position == held_row_;
}

// Each run of K rows gets a permutation of the folds, by Fisher–Yates.
void RowAssigner::shuffle_folds() {
  for (std::size_t k = 0; k + 1 < fold_order_.size(); ++k)
    std::swap(fold_order_[k], fold_order_[k + fold_draws_.below(fold_order_.size() - k)]);
  next_in_order_ = 0;
}

std::uint32_t RowAssigner::fold_of(const Block& block, std::size_t row) {
  if (!rules_.origins.empty())
    return std::ranges::lower_bound(rules_.origins, block.row(row)[*field_map_.time]) -
           rules_.origins.begin();
  if (rules_.fold_column) return labelled_fold(block, row);
  if (!rules_.fold_input) return next_fold();
  const bool is_missing = std::isnan(block.row(row)[*rules_.fold_input]);
  const std::string level(is_missing ? "" : level_key(block.text(row, *rules_.fold_input)));
  return fold_of_label_.try_emplace(level, fold_of_label_.size()).first->second % rules_.folds;
}

std::uint32_t RowAssigner::labelled_fold(const Block& block, std::size_t row) {
  const std::size_t field = *field_map_.fold;
  const std::string_view label = block.text(row, field);
  const auto [entry, added] =
      fold_of_label_.try_emplace(std::string(level_key(label)), fold_of_label_.size());
  if (added) counts_.fold_labels.emplace_back(label);
  if (fold_of_label_.size() > kMostFolds) {
    throw Error(fmt::format("{}: column {} names more than {} folds", block.place(row),
                            in_quotes(field_map_.names[field]), kMostFolds),
                fmt::format("give {} a column with a few distinct values", option::kFoldColumn));
  }
  return entry->second;
}

}  // namespace basisfit
