#include "dataset/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_set>
#include <utility>

#include "dataset/encoder.h"
#include "dataset/levels.h"
#include "support/messages.h"
#include "support/parallel.h"
#include "support/precise.h"
#include "support/prefetch.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kSampleCells = 4'000'000;
constexpr std::size_t kLeastSampleRows = 10'000;
constexpr std::size_t kRowsForMiddle = 255;

double middle_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// What some rows say of one input. Findings add up.
struct Findings {
  Extent extent;
  Wide weight = 0, mean = 0, squares = 0;
  Wide gap_weight = 0;
  std::vector<double> middles;

  void add(const Findings& other) {
    extent.include(other.extent);
    gap_weight += other.gap_weight;
    middles.insert(middles.end(), other.middles.begin(), other.middles.end());
    if (other.weight == 0) return;
    const Wide distance = other.mean - mean;
    const Wide share = other.weight / (weight + other.weight);
    squares += other.squares + distance * distance * weight * share;
    mean += distance * share;
    weight += other.weight;
  }
};

Findings examine(const Batch& batch, std::span<const std::uint32_t> rows,
                 std::span<const double> row_weights, std::size_t input, const Schema& schema) {
  Findings found;
  const bool is_category = schema.inputs[input].is_category();
  std::vector<double> values(is_category ? 0 : rows.size()), weights(values.size());
  const double* const cells = batch.inputs(0) + input;
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double value = cells[rows[i] * batch.block->width];
    if (std::isnan(value)) {
      found.gap_weight += row_weights[i];
    } else if (!is_category) {
      values[count] = value;
      weights[count++] = row_weights[i];
    }
  }
  values.resize(count);
  if (values.empty()) return found;

  std::vector<double> spaced;
  for (std::size_t i = 0; i < values.size(); i += 1 + values.size() / kRowsForMiddle) {
    spaced.push_back(values[i]);
  }
  const double middle = found.middles.emplace_back(middle_of(spaced));
  Wide weight = 0, sum = 0, squares = 0;  // About the middle, so that they do not cancel.
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Wide distance = static_cast<Wide>(values[i]) - middle;
    weight += weights[i];
    sum += weights[i] * distance;
    squares += weights[i] * distance * distance;
    found.extent.include(values[i]);
  }
  found.weight = weight;
  found.mean = middle + sum / weight;
  found.squares = std::max<Wide>(0, squares - sum * sum / weight);
  return found;
}

/// Keeps a uniform sample of the rows that it is shown.
class Reservoir {
 public:
  Reservoir(std::size_t width, std::uint64_t seed)
      : columns_(width),
        capacity_(std::max(kLeastSampleRows, kSampleCells / std::max<std::size_t>(width, 1))),
        draws_(seed, Random::Purpose::sample) {}

  void add(const std::vector<double>& rows) {
    const std::size_t width = columns_.size();
    std::vector<std::pair<std::size_t, std::uint64_t>> chosen;  // Where each starts, and its slot.
    for (std::size_t start = 0; start < rows.size(); start += width, ++seen_) {
      const std::uint64_t slot = seen_ < capacity_ ? seen_ : draws_.below(seen_ + 1);
      if (slot < capacity_) chosen.emplace_back(start, slot);
    }
    in_stretches(width, 16 * chosen.size(), [&](std::size_t j, std::size_t end) {
      for (; j < end; ++j) {
        // A large sample takes its room at once, in place of growing to it by copies.
        columns_[j].reserve(seen_ > capacity_ / 16 ? capacity_ : 0);
        columns_[j].resize(std::min(seen_, capacity_));
        double* const column = columns_[j].data();
        for (std::size_t k = 0; k < chosen.size(); ++k) {
          constexpr std::size_t kAhead = 32;
          prefetch(column + chosen[std::min(k + kAhead, chosen.size() - 1)].second, 1);
          column[chosen[k].second] = rows[chosen[k].first + j];
        }
      }
    });
  }

  std::vector<double> take(std::size_t column) { return std::move(columns_[column]); }

 private:
  std::vector<std::vector<double>> columns_;
  std::uint64_t capacity_;
  std::uint64_t seen_ = 0;
  Random draws_;
};

/// The weights of a category's texts. Rows are added by their codes for as long as they share a
/// list.
class LevelTally {
 public:
  void add(const std::shared_ptr<const Texts>& texts, std::span<const std::uint32_t> codes,
           std::span<const double> weights) {
    if (texts_.empty() || texts != texts_.back()) {
      settle();
      texts_.push_back(texts);
      by_code_.resize(texts->size() + 1);
    }
    for (std::size_t i = 0; i < codes.size(); ++i) by_code_[codes[i]] += weights[i];
  }

  const std::vector<TextWeight>& settle() {
    for (std::size_t k = 0; k + 1 < by_code_.size(); ++k) {
      if (by_code_[k] > 0) all_.push_back({(*texts_.back())[k], by_code_[k]});
    }
    by_code_.clear();
    return all_;
  }

  /// The code of each row. That of a gap comes after the texts'.
  static std::vector<std::uint32_t> codes_of(const Batch& batch,
                                             std::span<const std::uint32_t> rows,
                                             std::size_t input) {
    const auto gap = static_cast<double>(batch.texts(input)->size());
    std::vector<std::uint32_t> codes(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      codes[i] = static_cast<std::uint32_t>(std::min(gap, batch.inputs(rows[i])[input]));
    return codes;
  }

 private:
  std::vector<std::shared_ptr<const Texts>> texts_;
  std::vector<double> by_code_;
  std::vector<TextWeight> all_;
};

Profile profile_of(const Input& input, const Findings& found, const Table& table) {
  if (found.weight == 0) {
    throw Error(fmt::format("column {} has no value in the rows that are fitted, so nothing can "
                            "fill its gaps",
                            in_quotes(input.name)),
                input.is_derived() ? "" : table.way_to_leave_out(table.find(input.column())));
  }
  return {found.extent,
          static_cast<double>(found.mean),
          static_cast<double>(std::sqrt(found.squares / (found.weight + found.gap_weight))),
          middle_of(found.middles),
          {}};
}

/// The levels, if the table's own counts are those of the training rows. That spares a pass.
std::optional<Survey> survey_of_all_rows(const Dataset& dataset) {
  Schema schema = dataset.schema();
  const auto has_derived_levels = [](const Input& input) {
    return input.is_derived() && input.is_category();
  };
  if (!dataset.trains_on_every_row() || std::ranges::any_of(schema.inputs, has_derived_levels))
    return {};
  std::uint64_t rows = 0;
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    if (!schema.inputs[j].is_category()) continue;
    const std::size_t column = dataset.field_map().fields[j].column;
    const Texts& texts = dataset.table().levels(column);
    const std::span<const std::uint64_t> counts = dataset.table().rows_by_level(column);
    std::vector<TextWeight> weights(texts.size());
    for (std::size_t k = 0; k < texts.size(); ++k)
      weights[k] = {texts[k], static_cast<double>(counts[k])};
    rows = std::reduce(counts.begin(), counts.end());
    learn_levels(schema, schema.inputs[j], std::move(weights), 0, dataset.rules());
  }
  if (rows == 0) return {};
  require_known_baselines(schema, dataset.rules());
  return Survey{std::move(schema), std::vector<Profile>(dataset.schema().inputs.size()), rows};
}

}  // namespace

bool awaits_survey(const Dataset& dataset) {
  return dataset.rules().missing == Missing::impute || !dataset.rules().baselines.empty() ||
         std::ranges::any_of(dataset.schema().inputs, &Input::is_category);
}

Survey take_survey(const Dataset& dataset, const std::vector<std::size_t>& sampled,
                   bool levels_only) {
  const Phase phase("survey");
  Schema schema = dataset.schema();
  const std::size_t count = schema.inputs.size();
  const bool impute = dataset.rules().missing == Missing::impute;
  const auto is_wanted = [&](std::size_t j) {
    return impute || !levels_only || schema.inputs[j].is_category();
  };
  dataset.keep_rows();
  if (auto known = levels_only && !impute ? survey_of_all_rows(dataset) : std::nullopt)
    return std::move(*known);
  std::vector<Findings> total(count);
  std::map<std::size_t, LevelTally> texts;
  Reservoir reservoir(sampled.size(), dataset.rules().seed);
  const auto work = [&](const Batch& batch) -> Collect {
    const std::vector<std::uint32_t> rows = batch.training_rows();
    std::vector<double> weights(rows.size()), sample(rows.size() * sampled.size());
    batch.copy_weights(rows, weights.data());
    for (double* next = sample.data(); const std::uint32_t row : rows) {
      for (const std::size_t input : sampled) *next++ = batch.inputs(row)[input];
    }
    std::vector<Findings> found(count);
    for (std::size_t input = 0; input < count; ++input) {
      if (is_wanted(input)) found[input] = examine(batch, rows, weights, input, schema);
    }
    std::map<std::size_t, std::pair<std::shared_ptr<const Texts>, std::vector<std::uint32_t>>>
        coded;
    for (std::size_t input = 0; input < count; ++input) {
      if (schema.inputs[input].is_category())
        coded[input] = {batch.texts(input), LevelTally::codes_of(batch, rows, input)};
    }
    return [&, coded = std::move(coded), weights = std::move(weights), found = std::move(found),
            sample = std::move(sample)] {
      for (std::size_t input = 0; input < count; ++input) total[input].add(found[input]);
      for (const auto& [input, cells] : coded) texts[input].add(cells.first, cells.second, weights);
      reservoir.add(sample);
    };
  };
  const RowCounts counts =
      dataset.without_folds().scan({.work = work, .cells = Pass::Cells::derived});

  std::vector<Profile> profiles(count);
  std::vector<std::string> with_gaps;
  for (std::size_t index = 0; index < count; ++index) {
    Input& input = schema.inputs[index];
    if (total[index].gap_weight > 0 && !input.is_derived()) with_gaps.push_back(input.name);
    if (input.is_category()) {
      learn_levels(schema, input, texts[index].settle(),
                   static_cast<double>(total[index].gap_weight), dataset.rules());
    } else if (is_wanted(index)) {
      profiles[index] = profile_of(input, total[index], dataset.table());
      if (impute && !input.is_derived() && !input.lag) input.fill = profiles[index].mean;
    }
  }
  // Derived inputs are computed from the fills, which are known only now.
  const auto awaits_fills = [&](std::size_t index) {
    return schema.inputs[index].is_derived() && total[index].gap_weight > 0;
  };
  for (std::size_t index = 0; index < count; ++index) {
    if (awaits_fills(index)) return take_survey(dataset.with(std::move(schema)), sampled);
  }
  require_known_baselines(schema, dataset.rules());

  for (std::size_t j = 0; j < sampled.size(); ++j) {
    Profile& profile = profiles[sampled[j]];
    profile.sample = reservoir.take(j);
    if (total[sampled[j]].gap_weight == 0) continue;
    std::ranges::replace_if(
        profile.sample, [](double x) { return std::isnan(x); }, profile.mean);
  }
  if (!with_gaps.empty() && schema.offered.empty())  // Or it was said of all that were offered.
    note("missing values are imputed in " + listed(with_gaps, 4));
  return {std::move(schema), std::move(profiles), counts.training};
}

Schema with_own_levels(const Dataset& dataset, std::span<const std::size_t> categories) {
  std::vector<LevelTally> tallies(categories.size());
  std::vector<double> gap_weights(categories.size());
  const auto add = [&](const Batch& batch) {
    const std::vector<std::uint32_t> rows = batch.training_rows();
    std::vector<double> weights(rows.size());
    batch.copy_weights(rows, weights.data());
    for (std::size_t k = 0; k < categories.size(); ++k) {
      tallies[k].add(batch.texts(categories[k]), LevelTally::codes_of(batch, rows, categories[k]),
                     weights);
      gap_weights[k] += static_cast<double>(
          examine(batch, rows, weights, categories[k], dataset.schema()).gap_weight);
    }
  };
  dataset.without_folds().scan(
      {.work = [&](const Batch& batch) -> Collect { return [&add, batch] { add(batch); }; },
       .cells = Pass::Cells::as_read});
  Schema schema = dataset.schema();
  RowRules rules = dataset.rules();
  rules.baselines.clear();
  Messages().capture([&] {  // All that there is to say has been said of the whole.
    for (std::size_t k = 0; k < categories.size(); ++k)
      learn_levels(schema, schema.inputs[categories[k]], tallies[k].settle(), gap_weights[k],
                   rules);
  });
  return schema;
}

std::set<std::size_t> constant_within(const Dataset& dataset, std::size_t category,
                                      std::set<std::size_t> fields) {
  std::map<std::size_t, std::vector<double>> values;
  for (const std::size_t field : fields)
    values[field].assign(dataset.schema().inputs[category].levels.size(), NAN);
  const auto check = [&](const Batch& batch) {
    const std::vector<std::uint32_t> rows = batch.training_rows();
    std::erase_if(fields, [&](std::size_t field) {
      std::vector<double>& known = values.at(field);
      return std::ranges::any_of(rows, [&](std::uint32_t row) {
        const double* cells = batch.inputs(row);
        return std::abs(
                   std::exchange(known[static_cast<std::size_t>(cells[category])], cells[field]) -
                   cells[field]) > 0;
      });
    });
  };
  if (!fields.empty())
    dataset.without_folds().scan(
        {.work = [&](const Batch& batch) -> Collect { return [&check, batch] { check(batch); }; }});
  return fields;
}

}  // namespace basisfit
