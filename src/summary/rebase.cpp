#include "summary/rebase.h"

#include <cmath>

#include "support/error.h"

namespace basisfit {
namespace {

/// Columns [1, Φ − shift, y − shift], as those of other terms. The map's constant parts go to the
/// shift.
arma::mat mapped_columns(const arma::mat& columns, const TermMap& map) {
  arma::mat result(columns.n_rows, map.size + 1, arma::fill::zeros);
  for (const TermMap::Entry& entry : map.entries) {
    if (entry.from == 0 && entry.to != 0) continue;
    const auto factor = static_cast<double>(entry.value);
    // The unit of an input that never varies is arbitrary, so its powers may overflow for nothing.
    if (std::isinf(factor) && columns.col(entry.from).is_zero()) continue;
    result.col(entry.to) += factor * columns.col(entry.from);
  }
  result.tail_cols(1) = columns.tail_cols(1);
  return result;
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

/// The kept rows, or the triangle that stands for them.
arma::mat as_rows(const Summary& summary) {
  if (!summary.square().is_empty()) return summary.square();
  const std::vector<const double*> kept = summary.kept_rows();
  arma::mat rows(kept.size(), summary.width());
  for (std::size_t i = 0; i < kept.size(); ++i)
    rows.row(i) = arma::rowvec(kept[i], summary.width());
  return rows;
}

}  // namespace

Factor mapped(const Factor& factor, const TermMap& map) {
  Factor result{mapped_columns(factor.r, map), mapped_shift(factor.shift, map), factor.totals};
  // What each new column was summed from. Against that, x² may be constant and a·b zero.
  std::vector<Wide> variation(map.size), size(map.size);
  bool in_range = result.r.is_finite() && result.shift.is_finite();
  for (const TermMap::Entry& entry : map.entries) {
    variation[entry.to] += std::abs(entry.value) * factor.variation(entry.from);
    size[entry.to] += std::abs(entry.value) * factor.size(entry.from);
    if (entry.from == entry.to) in_range = in_range && std::abs(entry.value) > 1e-290L;
  }
  if (!in_range) {
    throw Error("the powers of the inputs are beyond the range of double precision",
                "use --zscore-inputs, or a lower --degree");
  }
  for (std::size_t j = 1; j < map.size; ++j) {
    if (result.variation(j) > kNoVariation * variation[j]) continue;
    result.make_constant(j);
    if (result.size(j) <= kNoVariation * size[j]) result.r(0, j) = result.shift(j) = 0;
  }
  return result;
}

Factor unshifted(Factor factor) {
  factor.r.row(0) += factor.r(0, 0) * factor.shift.t();
  factor.shift.zeros();
  return factor;
}

Summary mapped(const Summary& summary, const TermMap& map) {
  Summary result(Route::qr, mapped_shift(summary.shift(), map));
  if (summary.totals().rows == 0) return result;
  result.add_rows(mapped_columns(as_rows(summary), map).t(), summary.totals());
  return result;
}

Summary shifted_like(const Summary& summary, const Summary& model) {
  Summary result = model.blank();
  if (summary.totals().rows == 0) return result;
  arma::mat rows = as_rows(summary);
  rows += arma::vec(rows.col(0)) * (summary.shift() - model.shift()).t();
  if (summary.square().is_empty()) {
    result.add_rows(rows.t(), summary.totals());
  } else {
    result.add_triangle(rows, summary.totals());
  }
  return result;
}

}  // namespace basisfit
