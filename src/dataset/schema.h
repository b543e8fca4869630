#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dataset/expression.h"
#include "table/block.h"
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

/// How one column becomes a number that a basis can take. A category becomes its level's index.
/// A *derived* input, such as log(x+1), is computed from earlier inputs instead.
struct Input {
  std::string name;
  Reading reading = Reading::number;
  std::vector<std::string> levels;
  std::optional<double> fill;  ///< What stands in for a missing value.
  bool positive = false;       ///< Its logarithm is taken.
  Extent extent;               ///< Of the training rows.
  Notation notation = {};
  std::shared_ptr<const Expression> expression = {};  ///< Of a derived input.
  std::string source = {};  ///< The column, if the input has another name: x for factor(x).
  /// Only parts with a prior use its levels, so a new level needs no rule: it adds 0.
  bool takes_new_levels = false;

  // Of the training rows, with their weights. Files of the first release lack both.
  std::optional<double> mean = {};
  std::vector<double> level_weights = {};

  [[nodiscard]] bool is_category() const { return reading == Reading::category; }
  [[nodiscard]] bool is_derived() const { return expression != nullptr; }
  [[nodiscard]] const std::string& column() const { return source.empty() ? name : source; }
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
  std::optional<Notation> notation = {};
};

/// The columns of a model, and all that it must remember to read them again.
struct Schema {
  std::vector<Input> inputs;
  std::string target;
  Reading target_reading = Reading::number;
  bool log_target = false;
  std::vector<std::string> missing_words;
  bool default_missing_words = true;
  /// Absent from the files of the first release, which recorded no notations.
  std::optional<Notation> target_notation = {};
  std::optional<std::string> error_column = {};  ///< Of the target's known standard deviations.
  std::vector<std::string> group_columns = {};   ///< Of --by.
  /// All of -y, while rows are read for several at once. The first is `target`. No model has any.
  std::vector<Target> targets = {};
};

/// The inputs that are read from columns, which come before the derived ones.
inline std::span<const Input> read_inputs(const Schema& schema) {
  return {schema.inputs.begin(), std::ranges::find_if(schema.inputs, &Input::is_derived)};
}

/// The schema of one of its `targets`, or itself if it has none.
inline Schema for_target(Schema schema, std::size_t k) {
  if (schema.targets.empty()) return schema;
  schema.target = schema.targets[k].name;
  schema.target_reading = schema.targets[k].reading;
  schema.target_notation = schema.targets[k].notation;
  schema.targets.clear();
  return schema;
}

}  // namespace basisfit
