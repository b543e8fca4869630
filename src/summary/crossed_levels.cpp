#include "summary/crossed_levels.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "basis/basis.h"
#include "linalg/add_scaled.h"
#include "support/error.h"
#include "support/option.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

/// Cells in the order of their first levels.
struct SortedCells {
  SortedCells(const LevelMeans& cells, std::span<const std::size_t> counts)
      : others(counts.size() - 1),
        offsets(counts.size() + 1),
        starts(counts.front() + 1),
        places(cells.levels().size()),
        weights(places.size()),
        levels(places.size() * others) {
    std::partial_sum(counts.begin(), counts.end(), offsets.begin() + 1);
    for (std::uint64_t cell : cells.levels()) ++starts[take_level(cell, counts.front()) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::uint32_t> next = starts;
    const arma::vec given = cells.weights();
    level_weights.zeros(offsets.back());
    for (std::uint32_t place = 0; place < places.size(); ++place) {
      std::uint64_t cell = cells.levels()[place];
      const std::size_t first = take_level(cell, counts.front()), c = next[first]++;
      places[c] = place;
      level_weights[first] += weights[c] = given[place];
      for (std::size_t k = 1; k <= others; ++k) {
        levels[c * others + k - 1] = offsets[k] + take_level(cell, counts[k]);
        level_weights[levels[c * others + k - 1]] += weights[c];
      }
    }
  }

  [[nodiscard]] std::size_t firsts() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const std::uint32_t> others_of(std::size_t c) const {
    return {&levels[c * others], others};
  }

  std::size_t others;                 ///< The categories after the first.
  std::vector<std::size_t> offsets;   ///< The first level of each category, and the count of all.
  std::vector<std::uint32_t> starts;  ///< The first cell of each level of the first.
  std::vector<std::uint32_t> places;  ///< Where each cell is among the means.
  std::vector<double> weights;
  std::vector<std::uint32_t> levels;  ///< Cell by cell, those in the other categories.
  arma::vec level_weights;
};

/// For each level of two categories, the heaviest level of the later one that the cells link it to.
std::vector<std::uint32_t> connected_sets(const SortedCells& cells, std::size_t earlier,
                                          std::size_t later) {
  std::vector<std::uint32_t> parents(cells.offsets.back());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](std::uint32_t level) {
    while (parents[level] != level) level = parents[level] = parents[parents[level]];
    return level;
  };
  const auto rank = [&](std::uint32_t level) {
    return std::pair(level >= cells.offsets[later], cells.level_weights[level]);
  };
  for (std::uint32_t first = 0; first < cells.firsts(); ++first) {
    for (std::size_t c = cells.starts[first]; c < cells.starts[first + 1]; ++c) {
      const std::uint32_t a = root(earlier == 0 ? first : cells.others_of(c)[earlier - 1]),
                          b = root(cells.others_of(c)[later - 1]);
      if (rank(a) < rank(b)) {
        parents[a] = b;
      } else {
        parents[b] = a;
      }
    }
  }
  for (std::uint32_t level = 0; level < parents.size(); ++level) parents[level] = root(level);
  return parents;
}

/// Returns the levels that the others determine, whose effects can be held at 0.
std::vector<std::uint32_t> find_links(const SortedCells& cells, LevelLinks& links) {
  std::vector<std::uint32_t> held;
  for (std::size_t later = 1; later <= cells.others; ++later) {
    std::vector<std::uint32_t> most;
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      const std::vector<std::uint32_t> sets = connected_sets(cells, earlier, later);
      std::vector<std::uint32_t> roots;
      for (std::uint32_t level = cells.offsets[later]; level < cells.offsets[later + 1]; ++level) {
        if (sets[level] == level && cells.level_weights[level] > 0) roots.push_back(level);
      }
      if (roots.size() > most.size()) most = roots;
      if (roots.size() < 2) continue;
      arma::vec values(sets.size(), arma::fill::zeros);
      for (const std::size_t k : {earlier, later}) {
        for (std::size_t level = cells.offsets[k]; level < cells.offsets[k + 1]; ++level)
          values[level] = (k == later ? 1.0 : -1.0) * sets[level];
      }
      links.relations.push_back({std::move(values), roots.back(), roots.size() - 1});
    }
    held.insert(held.end(), most.begin(), most.end());
  }
  links.redundant = held.size();
  return held;
}

/// So many columns are solved together, each with steps of its own.
constexpr std::size_t kLanes = 4;
using Lanes = std::array<double, kLanes>;

/// to += a·b, lane by lane.
[[gnu::always_inline]] inline void add_product(Lanes& to, const Lanes& a, const Lanes& b) {
  const Lanes product{a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]};
  for (std::size_t j = 0; j < kLanes; ++j) to[j] += product[j];
}

constexpr Lanes in_all_lanes(double value) { return {value, value, value, value}; }

/// Each cell has the value `value_of(c)`. This adds up, for each level of the other categories, the
/// weighted values less their means within the first. A first level of one cell adds nothing.
template <class ValueOf>
[[gnu::always_inline]] inline void add_demeaned(const SortedCells& cells,
                                                std::span<const std::uint32_t> movers,
                                                const ValueOf& value_of, std::vector<Lanes>& sums) {
  for (const std::uint32_t first : movers) {
    Lanes total{};
    for (std::size_t c = cells.starts[first]; c < cells.starts[first + 1]; ++c)
      add_product(total, in_all_lanes(cells.weights[c]), value_of(c));
    const Lanes share = in_all_lanes(-1 / cells.level_weights[first]);
    for (std::size_t c = cells.starts[first]; c < cells.starts[first + 1]; ++c) {
      Lanes value = value_of(c);
      add_product(value, share, total);
      for (const std::uint32_t level : cells.others_of(c))
        add_product(sums[level - cells.firsts()], in_all_lanes(cells.weights[c]), value);
    }
  }
}

/// The normal equations S·x = b of the other categories' effects, once the first is eliminated.
struct ReducedEquations {
  ReducedEquations(const SortedCells& its_cells, const std::vector<std::uint32_t>& held)
      : cells(its_cells), inverse_diagonal(cells.offsets.back() - cells.firsts()) {
    for (std::uint32_t first = 0; first < cells.firsts(); ++first) {
      if (cells.starts[first + 1] - cells.starts[first] < 2) continue;
      movers.push_back(first);
      for (std::size_t c = cells.starts[first]; c < cells.starts[first + 1]; ++c) {
        for (const std::uint32_t level : cells.others_of(c))
          inverse_diagonal[level - cells.firsts()] +=
              cells.weights[c] * (1 - cells.weights[c] / cells.level_weights[first]);
      }
    }
    for (double& value : inverse_diagonal) value = value > 0 ? 1 / value : 0;
    for (const std::uint32_t level : held) inverse_diagonal[level - cells.firsts()] = 0;
  }

  const SortedCells& cells;
  std::vector<std::uint32_t> movers;     ///< The first levels that have several cells.
  std::vector<double> inverse_diagonal;  ///< 0 where the effect is held at 0.
};

/// Conjugate gradients, scaled by the diagonal. `values` has a column's means by sorted cell, of a
/// size near 1.
BASISFIT_VECTORIZED std::vector<Lanes> solve_lanes(const ReducedEquations& equations,
                                                   const std::vector<Lanes>& values) {
  const SortedCells& cells = equations.cells;
  const std::vector<double>& inverse = equations.inverse_diagonal;
  const std::size_t size = inverse.size();
  // Three categories may depend on each other in more ways, along which rounding errors stay.
  const double tolerance = cells.others == 1 ? 1e-28 : 1e-24;
  Lanes enough{}, before{}, step{};
  for (std::size_t c = 0; c < values.size(); ++c) {
    for (std::size_t j = 0; j < kLanes; ++j)
      enough[j] += tolerance * cells.weights[c] * values[c][j] * values[c][j];
  }
  std::vector<Lanes> x(size), residual(size), direction(size), image(size);
  add_demeaned(
      cells, equations.movers, [&](std::size_t c) { return values[c]; }, residual);
  const auto along_direction = [&](std::size_t c) {
    Lanes sum{};
    for (const std::uint32_t level : cells.others_of(c))
      add_product(sum, in_all_lanes(1), direction[level - cells.firsts()]);
    return sum;
  };
  for (std::size_t round = 0; round < 1000 + 10 * size; ++round) {
    Lanes squares{}, kept{}, curvature{};
    for (std::size_t l = 0; l < size; ++l) {
      for (std::size_t j = 0; j < kLanes; ++j)
        squares[j] += inverse[l] * residual[l][j] * residual[l][j];
    }
    if (std::ranges::equal(squares, enough, std::less_equal())) return x;
    for (std::size_t j = 0; j < kLanes; ++j)
      kept[j] = before[j] > enough[j] ? squares[j] / before[j] : 0;
    before = squares;
    for (std::size_t l = 0; l < size; ++l) {
      for (std::size_t j = 0; j < kLanes; ++j)
        direction[l][j] = inverse[l] * residual[l][j] + kept[j] * direction[l][j];
    }
    std::ranges::fill(image, Lanes{});
    add_demeaned(cells, equations.movers, along_direction, image);
    for (std::size_t l = 0; l < size; ++l) add_product(curvature, direction[l], image[l]);
    for (std::size_t j = 0; j < kLanes; ++j)
      step[j] = squares[j] > enough[j] ? squares[j] / curvature[j] : 0;
    const Lanes back{-step[0], -step[1], -step[2], -step[3]};
    for (std::size_t l = 0; l < size; ++l) {
      add_product(x[l], step, direction[l]);
      add_product(residual[l], back, image[l]);
    }
  }
  return {};
}

/// The effects of the other categories on each column but the constant one, a column per level.
arma::mat effects_of_others(const ReducedEquations& equations, const arma::mat& means) {
  const SortedCells& cells = equations.cells;
  arma::vec units = arma::max(arma::abs(means), 1);
  if (!units.is_finite())
    throw Error("the terms are too large for double precision", "rescale the data");
  units.replace(0, 1);
  arma::mat effects(means.n_rows, cells.offsets.back(), arma::fill::zeros);
  const auto solve_from = [&](std::size_t first) {
    const std::size_t lanes = std::min<std::size_t>(kLanes, means.n_rows - first);
    std::vector<Lanes> values(cells.places.size());
    for (std::size_t c = 0; c < values.size(); ++c) {
      for (std::size_t j = 0; j < lanes; ++j)
        values[c][j] = means.at(first + j, cells.places[c]) / units[first + j];
    }
    const std::vector<Lanes> x = solve_lanes(equations, values);
    if (x.empty()) {
      throw Error(fmt::format("{}: the levels' effects do not converge, as too few rows link them",
                              option::kAbsorb),
                  "absorb fewer columns, or even out the row weights");
    }
    for (std::size_t l = 0; l < x.size(); ++l) {
      for (std::size_t j = 0; j < lanes; ++j)
        effects.at(first + j, cells.firsts() + l) = x[l][j] * units[first + j];
    }
  };
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(std::size_t{1}, std::size_t{means.n_rows}, kLanes, solve_from); });
  return effects;
}

}  // namespace

CrossedFit fit_crossed_levels(const LevelMeans& cells, std::span<const std::size_t> level_counts) {
  const SortedCells sorted(cells, level_counts);
  const arma::mat means = cells.means().whole();
  const arma::uword width = means.n_rows;
  CrossedFit fit{std::make_shared<LevelMeans>(width), arma::zeros(arma::size(means)),
                 std::make_shared<LevelLinks>()};
  arma::mat effects = effects_of_others({sorted, find_links(sorted, *fit.links)}, means);
  for (std::size_t k = 1; k < level_counts.size(); ++k) {
    const std::vector<std::uint32_t> sets = connected_sets(sorted, 0, k);
    const std::size_t first = sorted.offsets[k], count = level_counts[k];
    arma::mat sums(width, count, arma::fill::zeros);
    arma::vec weights(count, arma::fill::zeros);
    for (std::size_t level = first; level < first + count; ++level) {
      add_scaled(sums.colptr(sets[level] - first), sorted.level_weights[level],
                 effects.colptr(level), width);
      weights[sets[level] - first] += sorted.level_weights[level];
    }
    for (std::size_t level = first; level < first + count; ++level) {
      if (sorted.level_weights[level] > 0)
        add_scaled(effects.colptr(level), -1 / weights[sets[level] - first],
                   sums.colptr(sets[level] - first), width);
    }
  }
  for (std::size_t first = 0; first < sorted.firsts(); ++first) {
    double* const own = effects.colptr(first);
    for (std::size_t c = sorted.starts[first]; c < sorted.starts[first + 1]; ++c) {
      double* const fitted = fit.fitted.colptr(sorted.places[c]);
      for (const std::uint32_t level : sorted.others_of(c))
        add_scaled(fitted, 1, effects.colptr(level), width);
      const double share = sorted.weights[c] / sorted.level_weights[first];
      for (arma::uword j = 1; j < width; ++j)
        own[j] += share * (means.at(j, sorted.places[c]) - fitted[j]);
    }
    own[0] = 1;
    for (std::size_t c = sorted.starts[first]; c < sorted.starts[first + 1]; ++c)
      add_scaled(fit.fitted.colptr(sorted.places[c]), 1, own, width);
  }
  for (std::size_t level = 0; level < effects.n_cols; ++level) {
    if (sorted.level_weights[level] > 0)
      fit.effects->add_new(level, sorted.level_weights[level], effects.colptr(level));
  }
  return fit;
}

}  // namespace basisfit
