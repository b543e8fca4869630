#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include <functional>
#include "dataset/field_map.h"
#include "dataset/row_key.h"

namespace basisfit {

class Basis;
struct DesignBlock;

/// Gives some training rows of a basis the weights and targets that a loss asks for. Any thread
/// may call it.
using Reweigh = std::function<void(DesignBlock&, const Basis&)>;

/// The rows of one block, with their keys, and their inputs ready for a basis.
struct Batch {
  std::shared_ptr<const Block> block;
  std::vector<RowKey> keys;
  std::vector<double> encoded;  ///< Replaces the block's values if it has levels or gaps to fill.
  const FieldMap* field_map = nullptr;
  bool log_target = false;
  const Schema* schema = nullptr;
  /// By input, what the numbers of a derived category stand for.
  std::map<std::size_t, std::shared_ptr<const Texts>> derived_texts = {};

  const Reweigh* reweigh = nullptr;  ///< For the blocks that are made of it.

  [[nodiscard]] std::size_t rows() const { return keys.size(); }

  /// NaN marks an input that is missing or unusable.
  [[nodiscard]] const double* inputs(std::size_t row) const {
    return encoded.empty() ? block->row(row) : encoded.data() + row * block->width;
  }
  /// What the numbers in a category's cells stand for, before they are encoded.
  [[nodiscard]] const std::shared_ptr<const Texts>& texts(std::size_t input) const {
    return derived_texts.contains(input) ? derived_texts.at(input) : block->texts[input];
  }
  /// NaN if there is no such column.
  [[nodiscard]] double target(std::size_t row, std::size_t which = 0) const {
    const std::optional<std::size_t>& field = field_map->targets[which];
    return field ? inputs(row)[*field] : NAN;
  }
  /// What is fitted: the target or its logarithm.
  [[nodiscard]] double response(std::size_t row, std::size_t which = 0) const {
    return log_target ? std::log(target(row, which)) : target(row, which);
  }
  [[nodiscard]] double offset(std::size_t row) const {
    return field_map->offset ? inputs(row)[*field_map->offset] : 0;
  }
  [[nodiscard]] double weight(std::size_t row) const {
    if (field_map->error) return 1 / (error(row) * error(row));
    return field_map->weight ? inputs(row)[*field_map->weight] : 1.0;
  }
  /// The same for some rows at once, less their offsets.
  void copy_responses(std::span<const std::uint32_t> rows, std::size_t which, double* out) const {
    const std::optional<std::size_t> field = field_map->targets[which];
    const double* const values = inputs(0);
    for (std::size_t i = 0; i < rows.size(); ++i)
      out[i] = field ? values[rows[i] * block->width + *field] : NAN;
    for (std::size_t i = 0; log_target && i < rows.size(); ++i) out[i] = std::log(out[i]);
    for (std::size_t i = 0; field_map->offset && i < rows.size(); ++i) out[i] -= offset(rows[i]);
  }
  void copy_weights(std::span<const std::uint32_t> rows, double* out) const {
    const bool are_ones = !field_map->error && !field_map->weight;
    for (std::size_t i = 0; i < rows.size(); ++i) out[i] = are_ones ? 1 : weight(rows[i]);
  }

  [[nodiscard]] std::vector<std::uint32_t> training_rows() const {
    std::vector<std::uint32_t> chosen(rows());
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < rows(); ++row) {
      chosen[count] = row;
      count += keys[row].role == Role::training ? 1 : 0;
    }
    chosen.resize(count);
    return chosen;
  }
  /// The row's known standard deviation. Like `time`, it is NaN if there is no such column.
  [[nodiscard]] double error(std::size_t row) const {
    return field_map->error ? inputs(row)[*field_map->error] : NAN;
  }
  [[nodiscard]] double time(std::size_t row) const {
    return field_map->time ? inputs(row)[*field_map->time] : NAN;
  }
};

}  // namespace basisfit
