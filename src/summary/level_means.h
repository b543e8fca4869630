#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "linalg/compact_matrix.h"
#include "support/key_index.h"

namespace basisfit {

/// The weight and the mean row of each level of a category, or of each cell of several, among some
/// rows.
class LevelMeans {
 public:
  explicit LevelMeans(std::size_t width, std::size_t expected = 0)
      : width_(width), places_(expected) {
    weights_.reserve(expected);
  }
  LevelMeans(KeyIndex places, std::vector<double> weights, SparseColumns means);

  /// It then keeps no zeros, and takes no more rows.
  [[nodiscard]] bool is_sparse() const { return sparse_ != nullptr; }

  /// Adds rows, a column for each. A row z of weight v, in a level that had the weight n and the
  /// mean m, adds to the variation within the level what the one row √(v·n/(n + v))·(z − m) would,
  /// so nothing has to cancel (Welford). Those rows replace the first columns, and their count is
  /// returned. The first row of a level leaves none.
  std::size_t join(arma::mat& rows, const arma::vec& weights,
                   std::span<const std::uint64_t> levels);
  /// Requires a level that it lacks.
  void add_new(std::uint64_t level, double weight, const double* mean);

  // In the order in which the levels came.
  [[nodiscard]] const std::vector<std::uint64_t>& levels() const { return places_.keys(); }
  [[nodiscard]] arma::vec weights() const { return weights_; }
  /// A column per level. It shares this object's memory.
  [[nodiscard]] CompactMatrix means() const {
    if (sparse_) return CompactMatrix(sparse_);
    return CompactMatrix(
        arma::mat(const_cast<double*>(means_.data()), width_, places_.size(), false, true));
  }
  /// Its place in that order, or the number of levels if no row has it.
  [[nodiscard]] std::size_t place_of(std::uint64_t level) const { return places_.find(level); }

 private:
  void start_level(double weight, const double* mean);

  std::size_t width_;
  std::vector<double> weights_, means_;
  std::shared_ptr<const SparseColumns> sparse_;  ///< In place of `means_`.
  KeyIndex places_;
};

}  // namespace basisfit
