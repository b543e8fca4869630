#pragma once

#include <memory>
#include <span>
#include <vector>

#include "summary/level_means.h"

namespace basisfit {

/// How the rows link the levels of several categories. They share one numbering: the second
/// category's levels follow the first's.
struct LevelLinks {
  /// The levels with rows that the others determine: one for each connected set, in each category
  /// but the first. From the third on, that counts the earlier category which leaves the most sets.
  std::size_t redundant = 0;

  /// Values by level that sum to 0 in every cell with rows, and not where levels never meet.
  struct Relation {
    arma::vec values;
    std::size_t level;  ///< One that the others determine because of it. It is no baseline.
    std::size_t count;  ///< Of such levels: one fewer than the connected sets.
  };
  std::vector<Relation> relations;
};

/// The least-squares fit of each column of some cells' means, by an effect for each level.
struct CrossedFit {
  /// By level, its weight and its effects. Those of all categories but the first average 0
  /// in each set that the first connects, which is what scores a held-out pair of levels from two
  /// sets.
  std::shared_ptr<LevelMeans> effects;
  arma::mat fitted;  ///< A column per cell.
  std::shared_ptr<LevelLinks> links;
};

/// The first category is eliminated through its means, and conjugate gradients find the others. So
/// time and memory grow with the cells, and no square of levels is formed.
CrossedFit fit_crossed_levels(const LevelMeans& cells, std::span<const std::size_t> level_counts);

}  // namespace basisfit
