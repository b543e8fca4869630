#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <set>
#include "dataset/expression.h"
#include "dataset/level_list.h"
#include "loss/loss.h"
#include "table/block.h"
#include "table/level_spelling.h"
#include "table/notation.h"

namespace basisfit {

/// The values seen of one input.
struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  /// NaN changes nothing.
  void include(double value) {
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  void include(const Extent& other) {
    low = other.low < low ? other.low : low;
    high = other.high > high ? other.high : high;
  }
};

/// The mean of a column from `first` to `last` steps earlier in the row's series.
struct Lag {
  static constexpr std::int64_t kLongest = 100'000;
  std::string column;
  std::int64_t first, last;

  bool operator==(const Lag&) const = default;
};

/// How one column becomes a number that a basis can take. A category becomes its level's index.
/// A *derived* input, such as log(x+1), is computed from earlier inputs instead.
struct Input {
  std::string name;
  Reading reading = Reading::number;
  LevelList levels;
  std::optional<double> fill;  ///< What stands in for a missing value.
  bool positive = false;       ///< Its logarithm is taken.
  Extent extent;               ///< Of the training rows.
  Notation notation = {};
  std::shared_ptr<const Expression> expression = {};  ///< Of a derived input.
  std::string source = {};  ///< The column, if the input has another name: x for factor(x).
  /// Only parts with a prior use its levels, so a new level needs no rule: it adds 0.
  bool takes_new_levels = false;

  /// Set for a date whose calendar functions read the clock as it is written. Points that come from
  /// no file, such as those of a grid, are so many days ahead of UTC.
  std::optional<double> utc_offset = {};

  // Of the training rows, with their weights. A model may lack both.
  std::optional<double> mean = {};
  std::vector<double> level_weights = {};
  bool is_offset = false;       ///< It is the last, and counts in the prediction with the weight 1.
  std::optional<Lag> lag = {};  ///< Its cells come from the `History`, and not from its own row.

  [[nodiscard]] bool is_category() const { return reading == Reading::category; }
  [[nodiscard]] bool is_derived() const { return expression != nullptr; }
  [[nodiscard]] const std::string& column() const { return source.empty() ? name : source; }
  /// The same, or the column that it is a lag of.
  [[nodiscard]] const std::string& origin() const { return lag ? lag->column : column(); }
  /// The baseline, unless this is the schema of a group that lacks it.
  [[nodiscard]] std::size_t first_present_level() const {
    const auto first =
        std::ranges::find_if(level_weights, [](double weight) { return weight > 0; });
    return first == level_weights.end() ? 0 : first - level_weights.begin();
  }
  /// What a category's cell becomes if it is none of the levels.
  [[nodiscard]] double new_level() const { return static_cast<double>(levels.size()); }
};

struct Target {
  std::string name;
  Reading reading = Reading::number;
  Notation notation = {};
  SharedList<std::string> levels = {};  ///< As `Schema::target_levels`.
};

/// The columns of a model, and all that it must remember to read them again.
struct Schema {
  std::vector<Input> inputs;
  std::string target;
  Reading target_reading = Reading::number;
  bool log_target = false;
  std::vector<std::string> missing_words;
  bool default_missing_words = true;
  std::vector<std::string> level_words = {};       ///< Default missing words that are levels here.
  std::vector<std::string> caseless_columns = {};  ///< North and north are one level in these.
  Notation target_notation = {};
  std::optional<std::string> error_column = {};   ///< Of the target's known standard deviations.
  std::optional<std::string> weight_column = {};  ///< Of the rows' weights.
  std::vector<std::string> group_columns = {};    ///< Of --by.
  /// All of -y, while rows are read for several at once. The first is `target`. No model has any.
  SharedList<Target> targets = {};
  /// The columns that an automatic basis chose among. Exported code takes them all, so that its
  /// parameters do not depend on the choice.
  std::vector<Target> offered = {};
  SharedList<std::string> target_levels = {};  ///< Of a target of text: what counts as 0, and as 1.
  const Loss* loss = losses().front();
  std::optional<Target> time = {};  ///< If there are lags or several series.
  std::vector<std::string> series_columns = {};

  [[nodiscard]] bool is_caseless(const std::string& column) const {
    return std::ranges::count(caseless_columns, column) > 0;
  }
  /// The same for all spellings of one level of this column.
  [[nodiscard]] std::string key_of(const std::string& column, std::string_view level) const {
    return is_caseless(column) ? caseless_key(level) : std::string(level_key(level));
  }
  /// The number of an input's level, however it is spelled.
  [[nodiscard]] std::optional<std::size_t> find_level(const Input& input,
                                                      std::string_view level) const {
    const auto key = [&](std::string_view text) { return key_of(input.column(), text); };
    const auto found = std::ranges::find(input.levels, key(level), key);
    return found == input.levels.end() ? std::nullopt : std::optional(found - input.levels.begin());
  }
};

/// The inputs that are read from columns, which come before the derived ones.
inline std::span<const Input> read_inputs(const Schema& schema) {
  return {schema.inputs.begin(), std::ranges::find_if(schema.inputs, &Input::is_derived)};
}

inline std::optional<std::size_t> offset_input(const Schema& schema) {
  const bool has_one = !schema.inputs.empty() && schema.inputs.back().is_offset;
  return has_one ? std::optional(schema.inputs.size() - 1) : std::nullopt;
}

inline bool has_lags(const Schema& schema) {
  return std::ranges::any_of(schema.inputs,
                             [](const Input& input) { return input.lag.has_value(); });
}

inline bool is_lag_of_target(const Input& input, const Schema& schema) {
  return input.lag && input.lag->column == schema.target;
}

/// True if its forecasts feed each other.
inline bool is_recursive(const Schema& schema) {
  return std::ranges::any_of(schema.inputs,
                             [&](const Input& input) { return is_lag_of_target(input, schema); });
}

/// Leaves the schema these of its inputs, in this order, but those that are read first. Returns the
/// new number of each old input.
std::vector<std::size_t> keep_inputs(Schema& schema, std::vector<std::size_t> kept);

/// These inputs and those that they are computed from, ascending.
std::vector<std::size_t> with_operands(const Schema& schema, const std::set<std::size_t>& inputs);

/// The columns whose future values a forecast needs: all but the time, the series and the target.
std::vector<std::string> outside_columns(const Schema& schema, const std::string& time,
                                         bool with_lagged);

/// The schema's `targets`, or else its only one.
inline std::vector<Target> targets_of(const Schema& schema) {
  if (!schema.targets.empty()) return schema.targets.all();
  return {{schema.target, schema.target_reading, schema.target_notation, schema.target_levels}};
}

/// In a row, the inputs are followed by the UTC offsets of the dates that have one. This is the
/// place of an input's, or for the number of inputs, the place after them all.
inline std::size_t offset_place(const Schema& schema, std::size_t input) {
  const auto has_offset = [](const Input& other) { return other.utc_offset.has_value(); };
  return schema.inputs.size() +
         std::ranges::count_if(std::span(schema.inputs).first(input), has_offset);
}

/// The schema of one of its `targets`, or itself if it has none.
inline Schema for_target(Schema schema, std::size_t k) {
  if (schema.targets.empty()) return schema;
  schema.target = schema.targets[k].name;
  schema.target_reading = schema.targets[k].reading;
  schema.target_notation = schema.targets[k].notation;
  schema.target_levels = schema.targets[k].levels;
  schema.targets = {};
  return schema;
}

/// What a probability is of, in words: "that repaid is Yes".
inline std::string event_of(const Schema& schema) {
  return schema.target_levels.empty() ? "of " + schema.target
                                      : "that " + schema.target + " is " + schema.target_levels[1];
}

/// What η is, in words: "the log-odds that repaid is Yes".
inline std::string fitted_scale(const Schema& schema) {
  const Loss& loss = *schema.loss;
  if (loss.link() == Link::logit) return "the log-odds " + event_of(schema);
  if (loss.link() == Link::log) return "the logarithm of the mean of " + schema.target;
  return (schema.log_target ? "the logarithm of " : "") + schema.target;
}

}  // namespace basisfit
