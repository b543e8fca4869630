#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "inference/sandwich/meat.h"
#include "inference/time_order.h"
#include "linalg/add_scaled.h"
#include "support/text_index.h"

namespace basisfit {

/// The values of neighbouring rows that share their clusters.
struct RunValues {
  const double* all;
  std::size_t rows, width;

  const double* operator[](std::size_t row) const { return all + row * width; }
};

/// Sums of some values for each cluster.
class ClusterSums {
 public:
  explicit ClusterSums(std::size_t width, std::size_t expected = 0) : width_(width) {
    sums_.reserve(width * expected);
  }

  void add(std::size_t cluster, const RunValues& values) {
    if ((cluster + 1) * width_ > sums_.size()) sums_.resize((cluster + 1) * width_);
    count_ = std::max(count_, cluster + 1);
    for (std::size_t i = 0; i < values.rows; ++i)
      add_scaled(sums_.data() + cluster * width_, 1, values[i], width_);
  }

  /// A column per cluster. It shares this object's memory.
  [[nodiscard]] arma::mat all() { return {sums_.data(), width_, count_, false, true}; }

 private:
  std::size_t width_, count_ = 0;
  std::vector<double> sums_;
};

/// The rows of a fit, with their clusters in each of one or two columns. Clusters are numbered from
/// 0 as they appear.
class ClusterRows {
 public:
  using Clusters = std::array<std::uint32_t, 2>;
  using Visit = std::function<void(const Clusters&, const RunValues&)>;

  explicit ClusterRows(const Sandwich& fit)
      : fit_(fit), columns_(fit.dataset.field_map().clusters.size()) {}

  [[nodiscard]] std::size_t columns() const { return columns_.size(); }

  [[nodiscard]] double most_clusters(std::size_t column) const {
    const FieldMap& map = fit_.dataset.field_map();
    return static_cast<double>(
        fit_.dataset.table().levels(map.fields[map.clusters[column]].column).size());
  }

  /// One pass, which visits the rows in order.
  void for_each(const RowValues& values, const Visit& visit);

 private:
  struct Column {
    TextIndex numbers;
    std::shared_ptr<const Texts> texts;  ///< Of the latest block.
    std::vector<std::uint32_t> of_text;

    std::uint32_t number_of(const Block& block, std::size_t row, std::size_t field);
  };

  const Sandwich& fit_;
  std::vector<Column> columns_;
};

/// The passes that keep this many bytes within a fixed memory.
std::size_t slices_for(double bytes);

}  // namespace basisfit
