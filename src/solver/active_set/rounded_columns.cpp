#include "solver/active_set/rounded_columns.h"

#include <algorithm>
#include <cmath>

#include "support/parallel.h"
#include "support/prefetch.h"

namespace basisfit {
namespace {

constexpr arma::uword kGroup = RoundedProducts::kGroup;
/// How many columns before its turn each is fetched from memory.
constexpr arma::uword kAhead = 2;

/// Rounded vectors are filled up with zeros to a whole number of the widest registers.
arma::uword padded(arma::uword rows) { return (rows + 31) / 32 * 32; }

/// What the product of a rounded column and a rounded residual says of the true one.
class RoundedResidual {
 public:
  /// Writes the rounded residual to `rounded`.
  RoundedResidual(const double* residual, arma::uword rows, std::int16_t* rounded) {
    const double norm = std::max(length(residual, rows), 1e-300);
    rounded_products().round(residual, 1 / norm, rows, rounded);
    scale_ = norm / (RoundedProducts::kLength * RoundedProducts::kLength);
    // Each of the two unit vectors moves by less than √rows steps.
    error_ = norm * (2.001 * std::sqrt(rows) / RoundedProducts::kLength);
  }

  [[nodiscard]] double estimate(double product) const { return product * scale_; }
  [[nodiscard]] bool is_below(double product, double bound) const {
    return std::abs(estimate(product)) + error_ < bound;
  }

 private:
  double scale_;
  double error_;
};

}  // namespace

RoundedColumns::RoundedColumns(const UnitProblem& unit)
    : unit_(unit), columns_(padded(unit.rows()), unit.terms(), arma::fill::none) {
  in_stretches(unit.terms(), unit.rows(), [&](std::size_t first, std::size_t end) {
    arma::vec column(unit.rows(), arma::fill::none);
    for (arma::uword term = first; term < end; ++term) {
      unit.original().a.copy_column(term, column.memptr());
      loops_.round(column.memptr(), unit.inverse_norms()[term], unit.rows(), columns_.colptr(term));
      std::fill(columns_.begin_col(term) + unit.rows(), columns_.end_col(term), 0);
    }
  });
}

arma::mat RoundedColumns::correlations(const arma::mat& residuals,
                                       const std::vector<Shrinkage>& shrinkages) const {
  const arma::uword count = residuals.n_cols;
  arma::Mat<std::int16_t> rounded(columns_.n_rows, count + kGroup - 1, arma::fill::zeros);
  std::vector<RoundedResidual> scales;
  scales.reserve(count);
  for (arma::uword k = 0; k < count; ++k)
    scales.emplace_back(residuals.colptr(k), unit_.rows(), rounded.colptr(k));

  // First the rounded products, term by term, so that each column is read from memory once.
  arma::mat result(unit_.terms(), count, arma::fill::none);
  in_stretches(unit_.terms(), unit_.rows(), [&](std::size_t term, std::size_t end) {
    for (; term < end; ++term) {
      if (term + kAhead < end) prefetch(columns_.colptr(term + kAhead), columns_.n_rows);
      for (arma::uword first = 0; first < count; first += kGroup) {
        const auto products =
            loops_.group_products(columns_.colptr(term), rounded.colptr(first), columns_.n_rows);
        for (arma::uword k = first; k < std::min(count, first + kGroup); ++k)
          result.at(term, k) = products[k - first];
      }
    }
  });
  // Then each becomes an estimate, or the exact correlation where that might reach the penalty.
  for (arma::uword k = 0; k < count; ++k) {
    const RoundedResidual scale = scales[k];
    const double* const l1 = shrinkages[k].l1.memptr();
    double* const values = result.colptr(k);
    for (arma::uword term = 0; term < result.n_rows; ++term) {
      values[term] = scale.is_below(values[term], l1[term])
                         ? scale.estimate(values[term])
                         : unit_.dot(term, residuals.unsafe_col(k));
    }
  }
  return result;
}

arma::vec RoundedColumns::correlations(const arma::vec& residual, const Shrinkage& shrinkage,
                                       const Terms& terms) const {
  arma::Col<std::int16_t> rounded(columns_.n_rows, arma::fill::zeros);
  const RoundedResidual scale(residual.memptr(), unit_.rows(), rounded.memptr());
  arma::vec result(terms.size(), arma::fill::none);
  for (arma::uword i = 0; i < terms.size(); ++i) {
    if (i + kAhead < terms.size()) prefetch(columns_.colptr(terms[i + kAhead]), columns_.n_rows);
    const std::int32_t product =
        loops_.product(columns_.colptr(terms[i]), rounded.memptr(), columns_.n_rows);
    result[i] = scale.is_below(product, shrinkage.l1[terms[i]]) ? scale.estimate(product)
                                                                : unit_.dot(terms[i], residual);
  }
  return result;
}

}  // namespace basisfit
