#include "summary/rebase.h"

#include <cmath>

#include "linalg/triangle.h"
#include "support/error.h"
#include "support/random.h"

namespace basisfit {
namespace {

/// Adds what an entry takes of a column to a new one. The map's constant parts go to the shift.
template <class Column, class Sum>
void add_mapped(const TermMap::Entry& entry, const Column& column, Sum&& sum) {
  if (entry.from == 0 && entry.to != 0) return;
  const auto factor = static_cast<double>(entry.value);
  // The unit of an input that never varies is arbitrary, so its powers may overflow for nothing.
  if (!std::isinf(factor) || !column.is_zero()) sum += factor * column;
}

/// Columns [1, Φ − shift, y − shift], as those of other terms.
arma::mat mapped_columns(const arma::mat& columns, const TermMap& map) {
  arma::mat result(columns.n_rows, map.size + 1, arma::fill::zeros);
  for (const TermMap::Entry& entry : map.entries)
    add_mapped(entry, columns.col(entry.from), result.col(entry.to));
  result.tail_cols(1) = columns.tail_cols(1);
  return result;
}

LazyMatrix mapped_lazily(const LazyMatrix& columns, const TermMap& map) {
  if (columns.is_stored()) return mapped_columns(columns.whole(), map);
  return {columns.n_rows, map.size + 1, [columns, map](arma::uword to, double* out) {
            if (to == map.size) return columns.copy_column(columns.n_cols - 1, out);
            arma::vec sum(out, columns.n_rows, false, true);
            sum.zeros();
            for (const TermMap::Entry& entry : map.entries) {
              if (entry.to == to) add_mapped(entry, columns.col(entry.from), sum);
            }
          }};
}

arma::vec mapped_shift(const arma::vec& shift, const TermMap& map) {
  std::vector<Quad> point(shift.begin(), shift.end() - 1);
  point.front() = 1;
  arma::vec result(map.size + 1);
  std::ranges::transform(map.terms(point), result.begin(),
                         [](Quad x) { return static_cast<double>(x); });
  result.front() = 0;
  result.back() = shift.back();
  return result;
}

/// Each new column has the rounding errors of all that it is summed from.
arma::vec mapped_magnitudes(const arma::vec& magnitudes, const TermMap& map) {
  arma::vec result(map.size + 1, arma::fill::zeros);
  for (const TermMap::Entry& entry : map.entries) {
    if (entry.from == 0 && entry.to != 0) continue;
    result(entry.to) += static_cast<double>(std::abs(entry.value) * magnitudes(entry.from));
  }
  result.back() = magnitudes.back();
  return result;
}

arma::vec magnitudes_of(const Summary& summary, const arma::mat& rows) {
  const arma::vec lengths = column_lengths(rows);
  return summary.inherited().is_empty() ? lengths : arma::max(lengths, summary.inherited());
}

/// The kept rows, or the triangle that stands for them.
arma::mat as_rows(const Summary& summary) {
  return summary.square().is_empty() ? summary.kept_rows() : summary.square();
}

}  // namespace

Factor mapped(const Factor& factor, const TermMap& map) {
  Factor result{
      mapped_columns(factor.r.whole(), map),    factor.is_triangular,
      mapped_shift(factor.shift, map),          factor.totals,
      mapped_magnitudes(factor.magnitude, map), mapped_magnitudes(factor.mean_magnitude, map)};
  result.levels = factor.levels;
  result.links = factor.links;
  result.prior_rows = factor.prior_rows;
  if (factor.between) result.between = mapped_lazily(*factor.between, map);
  const auto underflows = [](const TermMap::Entry& entry) {
    return entry.from == entry.to && !(std::abs(entry.value) > 1e-290L);
  };
  if (!result.r.whole().is_finite() || !result.shift.is_finite() ||
      std::ranges::any_of(map.entries, underflows)) {
    throw Error("the powers of the inputs are beyond the range of double precision",
                fmt::format("use {}, or a lower {}", option::kZscoreInputs, option::kDegree));
  }
  result.clear_noise();  // x² may be constant, and a·b zero.
  return result;
}

Factor unshifted(Factor factor) {
  const arma::vec offsets = factor.root_weight() * factor.shift;
  factor.r = factor.r.edited(
      [offsets](arma::uword column, double* values) { values[0] += offsets[column]; });
  factor.mean_magnitude += arma::abs(offsets);
  factor.shift.zeros();
  factor.clear_noise();
  return factor;
}

Factor perturbed(Factor factor, double size, std::uint64_t seed) {
  Random draws(seed, Random::Purpose::sample);
  const double reach = size * std::sqrt(3.0 / static_cast<double>(factor.r.n_rows));
  const auto noise = [&](double magnitude) {
    return (2 * draws.fraction() - 1) * reach * magnitude;
  };
  arma::mat r = factor.r.copy();
  for (std::size_t j = 1; j < r.n_cols; ++j) {
    if (factor.size(j) > 0) r(0, j) += noise(factor.mean_magnitude(j));
    if (factor.variation(j) == 0) continue;
    for (std::size_t i = 1; i < r.n_rows; ++i) r(i, j) += noise(factor.magnitude(j));
  }
  factor.r = std::move(r);
  factor.is_triangular = false;
  // Rank is judged as if the noise were rounding error.
  const double coarsening = std::max(1.0, size / (8 * std::numeric_limits<double>::epsilon()));
  factor.magnitude *= coarsening;
  factor.mean_magnitude *= coarsening;
  return factor;
}

Summary mapped(const Summary& summary, const TermMap& map) {
  Summary result(Factorization::qr, mapped_shift(summary.shift(), map));
  if (summary.totals().rows == 0) return result;
  const arma::mat rows = as_rows(summary);
  result.add_rows(MixedMatrix(mapped_columns(rows, map)), summary.totals());
  if (const auto levels = summary.levels())
    result.add_by_level(mapped_columns(levels->means().whole().t(), map).t(), levels->weights(),
                        levels->levels(), {});
  result.finish();
  result.inherit(mapped_magnitudes(magnitudes_of(summary, rows), map));
  return result;
}

Summary shifted_like(const Summary& summary, const Summary& model) {
  Summary result = model.blank();
  if (summary.totals().rows == 0) return result;
  arma::mat rows = as_rows(summary);
  result.inherit(magnitudes_of(summary, rows));
  rows += arma::vec(rows.col(0)) * (summary.shift() - model.shift()).t();
  if (summary.square().is_empty()) {
    result.add_rows(MixedMatrix(std::move(rows)), summary.totals());
  } else {
    result.add_triangle(rows, summary.totals());
  }
  if (const auto levels = summary.levels()) {
    const arma::vec offset = summary.shift() - model.shift();
    result.add_by_level(levels->means().whole().each_col() + offset, levels->weights(),
                        levels->levels(), {});
  }
  return result;
}

}  // namespace basisfit
