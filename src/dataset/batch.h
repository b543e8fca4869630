#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "dataset/row_assigner.h"

namespace basisfit {

/// The rows of one block, dealt into groups, with their inputs ready for a basis.
struct Batch {
  std::shared_ptr<const Block> block;
  std::vector<Group> groups;
  std::uint64_t first_row = 0;  ///< The number of rows in earlier blocks.
  std::vector<double> encoded;  ///< Replaces the block's values if it has levels or gaps to fill.
  const FieldMap* layout = nullptr;
  bool log_target = false;

  [[nodiscard]] std::size_t rows() const { return groups.size(); }

  /// NaN marks an input that is missing or unusable, and occurs in no training row.
  [[nodiscard]] const double* inputs(std::size_t row) const {
    return encoded.empty() ? block->row(row) : encoded.data() + row * block->width;
  }
  [[nodiscard]] double target(std::size_t row) const { return inputs(row)[*layout->target]; }
  /// What is fitted: the target or its logarithm.
  [[nodiscard]] double response(std::size_t row) const {
    return log_target ? std::log(target(row)) : target(row);
  }
  [[nodiscard]] double weight(std::size_t row) const {
    return layout->weight ? inputs(row)[*layout->weight] : 1.0;
  }
};

}  // namespace basisfit
