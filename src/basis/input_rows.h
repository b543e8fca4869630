#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dataset/schema.h"

namespace basisfit {

/// Each input becomes (x − mean) / sd before the parts see it. Both are empty if none does.
struct ZScores {
  std::vector<double> mean, sd;

  bool operator==(const ZScores&) const = default;
};

/// Some rows of a row-major array of inputs, none of them NaN. It owns nothing.
struct InputRows {
  const double* values;
  std::size_t stride;
  std::span<const std::uint32_t> rows;
  const ZScores* zscores = nullptr;
  /// If not null, a new level stands for the average of this schema's levels. Otherwise it adds 0.
  const Schema* averaged_by = nullptr;

  [[nodiscard]] std::size_t size() const { return rows.size(); }

  /// Row i, as it is before any z-scores.
  const double* operator[](std::size_t i) const { return values + rows[i] * stride; }
  /// Writes a column for each of these inputs.
  void copy_columns(std::span<const std::size_t> inputs, double* columns) const;
  void copy_column(std::size_t input, double* column) const { copy_columns({&input, 1}, column); }
  [[nodiscard]] std::vector<double> column(std::size_t input) const {
    std::vector<double> copy(size());
    copy_column(input, copy.data());
    return copy;
  }
};

}  // namespace basisfit
