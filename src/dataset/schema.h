#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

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
struct Input {
  std::string name;
  Reading reading = Reading::number;
  std::vector<std::string> levels;
  std::optional<double> fill;  ///< What stands in for a missing value.
  bool positive = false;       ///< Its logarithm is taken.
  Extent extent;               ///< Of the training rows.
  Notation notation = {};

  [[nodiscard]] bool is_category() const { return reading == Reading::category; }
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
};

inline Schema with_extents(Schema schema, const std::vector<Extent>& extents) {
  for (std::size_t j = 0; j < extents.size(); ++j) schema.inputs[j].extent = extents[j];
  return schema;
}

}  // namespace basisfit
