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
  /// It starts with room for `expected` clusters. Only what is used is touched.
  ClusterSums(std::size_t width, std::size_t expected) : sums_(width, expected, arma::fill::none) {}

  void add(std::size_t cluster, const RunValues& values) {
    if (cluster >= sums_.n_cols) sums_.resize(sums_.n_rows, 2 * cluster + 1);
    for (; count_ <= cluster; ++count_) std::fill_n(sums_.colptr(count_), sums_.n_rows, 0.0);
    for (std::size_t i = 0; i < values.rows; ++i)
      add_scaled(sums_.colptr(cluster), 1, values[i], sums_.n_rows);
  }

  [[gnu::always_inline]] void prefetch(std::size_t cluster) const {
    if (cluster < count_) __builtin_prefetch(sums_.colptr(cluster));
  }

  /// Σ s·sᵀ over the clusters' sums, of which it makes no copy.
  [[nodiscard]] arma::mat outer_products() && {
    const arma::mat used(sums_.memptr(), sums_.n_rows, count_, false, true);
    return used * used.t();
  }

  /// A column per cluster.
  [[nodiscard]] arma::mat all() && {
    return count_ == sums_.n_cols ? std::move(sums_) : arma::mat(sums_.head_cols(count_));
  }

 private:
  arma::mat sums_;
  std::size_t count_ = 0;
};

/// The rows of a fit, with their clusters in each of one or two columns. Clusters are numbered from
/// 0 as they appear.
class ClusterRows {
 public:
  using Clusters = std::array<std::uint32_t, 2>;
  using Visit = std::function<void(const Clusters&, const RunValues&)>;

  /// Sees a block on any thread, with the sizes of its runs of rows that share their clusters. What
  /// it returns runs in the order of the rows, and gets the clusters of each run.
  using RunWork = std::function<std::function<void(std::span<const Clusters>)>(
      const DesignBlock&, std::span<const std::uint32_t>)>;

  explicit ClusterRows(const Sandwich& fit);

  [[nodiscard]] std::size_t columns() const { return columns_.size(); }

  [[nodiscard]] std::size_t most_clusters(std::size_t column) const;

  /// One pass.
  void for_each_block(const RunWork& work);
  /// One that visits the rows in order.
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
