#include "summary/factor.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "linalg/householder.h"
#include "linalg/triangle.h"
#include "support/error.h"
#include "support/parallel.h"

namespace basisfit {
namespace {

// Cholesky's error is about ε·κ², times a few for the long sums: under 1e-9 at this κ.
constexpr double kMostTrustedCondition = 1000;
/// One reflection, which takes the first column, √v, to (√N, 0, …, 0).
LazyMatrix reflected(const LazyMatrix& rows) {
  const arma::vec roots = rows.col(0);
  return rows.edited([reflection = Householder(roots.memptr(), roots.n_elem), count = roots.n_elem](
                         arma::uword column, double* values) {
    if (column == 0) {
      std::fill_n(values, count, 0.0);
      values[0] = reflection.diagonal();
    } else {
      reflection.apply(values);
    }
    if (reflection.diagonal() < 0) values[0] = -values[0];
  });
}

arma::mat with_positive_corner(arma::mat triangle) {
  if (triangle(0, 0) < 0) triangle.row(0) *= -1;
  return triangle;
}

/// Columns that are all 0 are skipped. The target takes part, so that a near-perfect fit, whose
/// RSS would cancel, is doubted too.
std::optional<arma::mat> cholesky_factor(const Summary& summary, bool has_priors) {
  const arma::mat& products = summary.square();
  if (summary.underflowed() || !(products.diag().max() < 1e280) || !products.is_finite()) return {};
  arma::vec squares = products.diag();
  if (!summary.cancelled().is_empty()) squares += summary.cancelled();
  const arma::uvec live = arma::find(squares > 0);
  const arma::vec norms = arma::sqrt(squares(live));
  arma::mat scaled(live.n_elem, live.n_elem, arma::fill::none);
  for (arma::uword j = 0; j < live.n_elem; ++j) {
    for (arma::uword i = 0; i <= j; ++i)
      scaled.at(i, j) = products.at(live[i], live[j]) / norms[i] / norms[j];
    std::fill(scaled.begin_col(j) + j + 1, scaled.end_col(j), 0.0);
  }
  if (has_priors) scaled.diag() += kRidgeOfRounding;
  if (!factor_in_place(scaled)) return {};
  const bool is_trusted =
      has_priors
          ? scaled.back() * kMostTrustedCondition >= 1 || summary.totals().rows < 2 * live.n_elem
          : condition_number(scaled, kMostTrustedCondition) <= kMostTrustedCondition;
  if (!is_trusted) return {};
  scaled.each_row() %= norms.t();
  if (live.n_elem == products.n_cols) return scaled;
  arma::mat r(arma::size(products), arma::fill::zeros);
  r.submat(live, live) = scaled;
  return r;
}

/// A factor of the rows √n·(level's mean − `mean`). Fixed stretches of levels are factored side by
/// side, each a few rows at a time. Rows that are not many more than their columns stay as they
/// are.
arma::mat factor_between(const arma::mat& means, const arma::vec& weights, const arma::vec& mean) {
  const arma::uword width = mean.n_elem, count = weights.n_elem;
  const arma::uword step = std::max<arma::uword>(256, width), stretch = 32 * step;
  const arma::vec roots = arma::sqrt(weights);
  const auto offsets_of = [&](arma::span some) {
    arma::mat offsets = (means.cols(some).eval().each_col() - mean).t();
    offsets.col(0).zeros();
    offsets.each_col() %= roots(some);
    return offsets;
  };
  if (count <= 4 * width) return offsets_of(arma::span(0, count - 1));
  std::vector<arma::mat> triangles((count + stretch - 1) / stretch);
  in_stretches(triangles.size(), stretch * width, [&](std::size_t k, std::size_t end) {
    for (; k < end; ++k) {
      triangles[k].zeros(width, width);
      const arma::uword stop = std::min<arma::uword>(count, (k + 1) * stretch);
      for (arma::uword first = k * stretch; first < stop; first += step) {
        add_to_triangle(triangles[k],
                        offsets_of(arma::span(first, std::min(first + step, stop) - 1)));
      }
    }
  });
  for (std::size_t k = 1; k < triangles.size(); ++k)
    add_to_triangle(triangles.front(), std::move(triangles[k]), true);
  return std::move(triangles.front());
}

/// Sparse means stay as they are too, and a column is filled in when it is needed.
LazyMatrix rows_between(CompactMatrix means, const arma::vec& weights, const arma::vec& mean) {
  if (!means.is_sparse()) return factor_between(std::move(means).whole(), weights, mean);
  return means.transposed().edited(
      [mean, roots = arma::vec(arma::sqrt(weights))](arma::uword column, double* values) {
        arma::vec offsets(values, roots.n_elem, false, true);
        offsets = (offsets - mean[column]) % roots * (column == 0 ? 0 : 1);
      });
}

/// It still lacks its magnitudes.
std::optional<Factor> bare_factor(const Summary& summary, bool has_priors) {
  Factor factor{{}, !summary.square().is_empty(), summary.shift(), summary.totals(), {}, {}};
  if (summary.square().is_empty()) {
    factor.r = reflected(summary.shared_rows());
    if (const std::optional<Spreads> known = summary.spreads())
      factor.r.set_measures(std::sqrt(known->weight) * known->means, arma::sqrt(known->squares));
  } else if (summary.factorization() == Factorization::qr) {
    factor.r = with_positive_corner(summary.square());
  } else if (auto r = cholesky_factor(summary, has_priors)) {
    factor.r = std::move(*r);
  } else {
    return {};
  }
  return factor;
}

void add_magnitudes(Factor& factor, const arma::vec& inherited) {
  factor.magnitude = factor.r.lengths();
  if (!factor.magnitude.is_finite()) {
    throw Error("the terms are too large for double precision",
                fmt::format("rescale the data, or use a lower {}", option::kDegree));
  }
  if (!inherited.is_empty()) factor.magnitude = arma::max(factor.magnitude, inherited);
  factor.mean_magnitude = factor.magnitude;
  factor.clear_noise();
}

/// The factor of the rows less their level's mean, plus the mean of all. That mean is written in
/// afterwards, or a term that is constant within levels would make the cross products singular.
std::optional<Factor> factor_within(const Summary& summary, bool has_priors) {
  const LevelMeans& levels = *summary.levels();
  const arma::vec weights = levels.weights(),
                  mean = levels.means().times(weights) / summary.totals().weight;
  const double root_weight = std::sqrt(summary.totals().weight);
  arma::mat rows = root_weight * arma::eye(1, mean.n_elem);
  CrossedFit crossed;
  if (!summary.crossed().empty()) crossed = fit_crossed_levels(levels, summary.crossed());
  const LazyMatrix between = crossed.links ? factor_between(crossed.fitted, weights, mean)
                                           : rows_between(levels.means(), weights, mean);
  if (crossed.links) {
    crossed.fitted -= levels.means().whole();
    rows = arma::join_cols(rows, factor_between(crossed.fitted, weights, arma::zeros(mean.n_elem)));
  }
  Summary pooled = summary.within_levels_and(CompactMatrix(rows.t()));
  // What is left keeps the rounding errors of the means, and those at which an iteration stops.
  // Priors have a coarser rule of their own.
  constexpr double kErrorOfIteration = 1000;
  pooled.inherit(between.lengths() * (crossed.links && !has_priors ? kErrorOfIteration : 1));
  std::optional<Factor> factor = bare_factor(pooled, has_priors);
  if (!factor) return {};
  factor->r = factor->r.edited([root_weight, mean](arma::uword column, double* values) {
    values[0] = root_weight * mean[column];
  });
  add_magnitudes(*factor, pooled.inherited());
  factor->levels = crossed.links ? crossed.effects : summary.levels();
  factor->links = crossed.links;
  factor->between = between;
  return factor;
}

}  // namespace

double Factor::spread(std::size_t column) const {
  return between ? std::hypot(variation(column), between->first_row()[column],
                              between->lengths_below_first_row()[column])
                 : variation(column);
}

double Factor::variation(std::size_t column) const { return r.lengths_below_first_row()[column]; }

double Factor::size(std::size_t column) const {
  const std::array parts{variation(column), root_weight() * mean(column)};
  return length(parts.data(), parts.size());
}

void Factor::clear_noise() {
  std::vector<arma::uword> first_cleared(r.n_cols, r.n_rows);  // Per column, the first such row.
  bool changes = false;
  for (std::size_t j = 1; j < r.n_cols; ++j) {
    if (variation(j) > kNoVariation * magnitude(j)) continue;
    const bool is_zero = std::abs(root_weight() * mean(j)) <= kNoVariation * mean_magnitude(j);
    if (is_zero) shift(j) = 0;
    first_cleared[j] = is_zero ? 0 : 1;
    changes = changes || variation(j) > 0 || (is_zero && r.first_row()[j] != 0);
  }
  if (!changes) return;
  r = r.edited([first_cleared, rows = r.n_rows](arma::uword column, double* values) {
    std::fill(values + first_cleared[column], values + rows, 0.0);
  });
}

std::optional<Factor> factorize(const Summary& summary, bool has_priors) {
  if (summary.levels()) return factor_within(summary, has_priors);
  std::optional<Factor> factor = bare_factor(summary, has_priors);
  if (factor) add_magnitudes(*factor, summary.inherited());
  return factor;
}

}  // namespace basisfit
