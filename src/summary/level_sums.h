#pragma once

#include "summary/level_means.h"

namespace basisfit {

/// Finds the means of levels from rows that are mostly zeros.
///
/// A level's mean fills up, and so would a row's distance from it, which Welford's method squares.
/// Its distance d from the level's first row stays sparse. The variation within a level of the
/// weight n is then Σ v·d·dᵀ − s·sᵀ/n, where s = Σ v·d. Both are 0 in a column that is constant
/// there.
class LevelSums {
 public:
  explicit LevelSums(std::size_t width) : firsts_(width) {}

  /// Adds rows, a column for each. Returns √v·d for all but the first of a level.
  SparseColumns join(const SparseColumns& rows, const arma::vec& weights,
                     std::span<const std::uint64_t> levels);

  /// s/√n for each level.
  [[nodiscard]] SparseColumns excess() const;
  [[nodiscard]] LevelMeans means() &&;

 private:
  KeyIndex places_;
  std::vector<double> weights_;
  SparseColumns firsts_;
  std::vector<std::vector<SparseColumns::Entry>> sums_;
};

}  // namespace basisfit
