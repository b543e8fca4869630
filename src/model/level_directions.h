#pragma once

#include <functional>
#include <span>
#include <vector>

#include "linalg/compact_matrix.h"
#include "model/model.h"

namespace basisfit {

/// Where the terms of demeaned categories stand among the others. The levels share one numbering,
/// each category's after those of the one before.
struct LevelTerms {
  struct Category {
    std::size_t first, count;  ///< Its levels.
    bool has_baseline;         ///< The first has no term.

    [[nodiscard]] arma::span levels() const { return arma::span(first, first + count - 1); }
    [[nodiscard]] std::size_t terms() const { return count - (has_baseline ? 1 : 0); }
  };

  std::size_t first;  ///< Their first term in the whole basis.
  std::vector<Category> categories;

  [[nodiscard]] std::size_t levels() const { return categories.back().levels().b + 1; }
  /// One number per term of the whole basis, from those of the other terms and of each level.
  [[nodiscard]] std::vector<double> inserted(std::vector<double> others,
                                             const arma::vec& by_level) const;
  /// The same for weights. A baseline's effect goes into the intercept, and is taken off the
  /// others.
  [[nodiscard]] std::vector<double> completed(std::vector<double> weights,
                                              const arma::vec& effects) const;
};

/// Directions of an `Uncertainty`, given for the other terms alone. If their weights change by u,
/// the effect of a level changes by −share·meanᵀu. Spelled out, they would take a number for each
/// pair of a level and a term.
struct LevelDirections {
  using Directions = std::vector<std::vector<double>>;

  Directions of_others;
  LevelTerms terms;
  // Of the levels that had rows.
  arma::uvec levels;
  arma::vec shares;
  CompactMatrix means;  ///< A column for each: its means of the other terms, and of the target.

  /// Some of `of_others`, for all terms.
  [[nodiscard]] Directions spelled_out(Directions some) const;
};

[[nodiscard]] std::size_t count_directions(const Uncertainty& uncertainty);

/// Shows them a few at a time, with the number of the first. `root_columns` come first, at once.
void for_some_directions(
    const Uncertainty& uncertainty,
    const std::function<void(std::size_t, std::span<const std::vector<double>>)>& visit);

/// Makes those that are `of_levels` some more `root_columns`.
void spell_out_levels(Uncertainty& uncertainty);

}  // namespace basisfit
