#include "solver/active_set/rounded_columns.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace basisfit {
namespace {

/// The length of a rounded unit vector. By Cauchy–Schwarz, sums of products then fit 32 bits.
constexpr double kRoundedLength = 32767;
/// How many residuals share one reading of a column.
constexpr arma::uword kGroup = 4;

/// Rounds towards 0, so that no vector grows.
void round_unit_vector(const double* values, double inverse_norm, arma::uword count,
                       std::int16_t* rounded) {
  for (arma::uword i = 0; i < count; ++i) {
    rounded[i] = static_cast<std::int16_t>(values[i] * inverse_norm * kRoundedLength);
  }
}

/// The products of `column` with `kGroup` vectors that follow each other in memory.
std::array<std::int32_t, kGroup> group_products(const std::int16_t* column,
                                                const std::int16_t* group, arma::uword count) {
  std::array<std::int32_t, kGroup> sums{};
  for (arma::uword i = 0; i < count; ++i) {
    for (arma::uword k = 0; k < kGroup; ++k) sums[k] += column[i] * group[k * count + i];
  }
  return sums;
}

}  // namespace

RoundedColumns::RoundedColumns(const UnitProblem& unit)
    : unit_(unit), columns_(unit.rows(), unit.terms(), arma::fill::none) {
  for (arma::uword term = 0; term < unit.terms(); ++term) {
    round_unit_vector(unit.original().a.colptr(term), unit.inverse_norms()[term], unit.rows(),
                      columns_.colptr(term));
  }
}

arma::mat RoundedColumns::correlations(const arma::mat& residuals,
                                       const std::vector<Shrinkage>& shrinkages) const {
  const arma::uword rows = unit_.rows();
  const arma::uword count = residuals.n_cols;
  arma::Mat<std::int16_t> rounded(rows, count + kGroup - 1, arma::fill::zeros);
  arma::vec norms(count);
  for (arma::uword k = 0; k < count; ++k) {
    norms[k] = std::max(length(residuals.colptr(k), rows), 1e-300);
    round_unit_vector(residuals.colptr(k), 1 / norms[k], rows, rounded.colptr(k));
  }
  // Each of the two unit vectors moves by less than √rows steps.
  const arma::vec errors = norms * (2.001 * std::sqrt(rows) / kRoundedLength);
  const arma::vec scales = norms / (kRoundedLength * kRoundedLength);

  arma::mat result(unit_.terms(), count, arma::fill::none);
  for (arma::uword term = 0; term < unit_.terms(); ++term) {
    for (arma::uword first = 0; first < count; first += kGroup) {
      const auto sums = group_products(columns_.colptr(term), rounded.colptr(first), rows);
      for (arma::uword k = first; k < std::min(count, first + kGroup); ++k) {
        const double estimate = sums[k - first] * scales[k];
        const bool harmless = std::abs(estimate) + errors[k] < shrinkages[k].l1[term];
        result.at(term, k) = harmless ? estimate : unit_.dot(term, residuals.unsafe_col(k));
      }
    }
  }
  return result;
}

}  // namespace basisfit
