#include "solver/active_set/rounded_columns.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "support/parallel.h"
#include "support/prefetch.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

using Rounding = RoundedProducts::Rounding;

constexpr arma::uword kGroup = RoundedProducts::kGroup;
/// How many columns before its turn each is fetched from memory.
constexpr arma::uword kAhead = 4;
constexpr std::size_t kTermsAtOnce = 64;

/// Rounded vectors are filled up with zeros.
arma::uword padded(arma::uword rows) {
  constexpr arma::uword kMultiple = RoundedProducts::kMultiple;
  return (rows + kMultiple - 1) / kMultiple * kMultiple;
}

/// What the product of a rounded column and a rounded residual says of the true one.
class RoundedResidual {
 public:
  /// Writes the residual to `rounded`, in 16 bits.
  RoundedResidual(const double* residual, arma::uword rows, std::int16_t* rounded) {
    const double norm = std::max(length(residual, rows), 1e-300);
    // By Cauchy–Schwarz, the products of a vector of this length with the columns fit 32 bits.
    const double steps = std::min<double>(
        INT16_MAX, INT32_MAX / (std::sqrt(rows) * RoundedProducts::kLargestCoarse));
    for (arma::uword i = 0; i < rows; ++i)
      rounded[i] = static_cast<std::int16_t>(residual[i] * (steps / norm));
    step_ = norm / steps;
    // Each element has moved towards 0 by less than a step.
    own_error_ = 1.001 * std::sqrt(rows) * step_;
    norm_ = norm;
  }

  [[nodiscard]] double estimate(std::int32_t product, Rounding column) const {
    return product * double{column.step} * step_;
  }
  /// The true correlation is no larger.
  [[nodiscard]] double bound(std::int32_t product, Rounding column) const {
    return std::abs(estimate(product, column)) + column.error * norm_ + own_error_;
  }

 private:
  double step_, own_error_, norm_;
};

/// Marks the terms whose k-th product does not prove them to be below their l1.
BASISFIT_VECTORIZED void mark_near(RoundedResidual residual,
                                   std::span<const RoundedProducts::Group> products, std::size_t k,
                                   const Rounding* roundings, const double* l1,
                                   std::int64_t* __restrict is_near) {
  std::array<std::int32_t, kTermsAtOnce> own;
  for (std::size_t i = 0; i < products.size(); ++i) own[i] = products[i][k];
  for (std::size_t i = 0; i < products.size(); ++i)
    is_near[i] |= residual.bound(own[i], roundings[i]) < l1[i] ? 0 : 1;
}

}  // namespace

RoundedColumns::RoundedColumns(const UnitProblem& unit, Precision precision)
    : unit_(unit), count_(padded(unit.rows())), roundings_(unit.terms()) {
  set_precision(precision);
}

void RoundedColumns::set_precision(Precision precision) {
  precision_ = precision;
  loops_ = rounded_products(precision);
  bytes_.set_size(column_bytes() * unit_.terms());
  in_stretches(unit_.terms(), unit_.rows(), [&](std::size_t first, std::size_t end) {
    arma::vec values(count_, arma::fill::zeros);
    for (arma::uword term = first; term < end; ++term) {
      unit_.original().a.copy_column(term, values.memptr());
      roundings_[term] = loops_.round_column(values.memptr(), unit_.inverse_norms()[term], count_,
                                             &bytes_[term * column_bytes()]);
    }
  });
}

RoundedColumns::Screening RoundedColumns::screen(const arma::mat& residuals,
                                                 const std::vector<Shrinkage>& shrinkages) const {
  const arma::uword count = residuals.n_cols;
  arma::Mat<std::int16_t> rounded(count_, count + kGroup - 1, arma::fill::zeros);
  std::vector<RoundedResidual> scales;
  scales.reserve(count);
  for (arma::uword k = 0; k < count; ++k)
    scales.emplace_back(residuals.colptr(k), unit_.rows(), rounded.colptr(k));

  Screening found{std::vector<char>(unit_.terms()), arma::vec(unit_.terms(), arma::fill::none)};
  in_stretches(unit_.terms(), unit_.rows(), [&](std::size_t first, std::size_t end) {
    // The products of some terms, and then their bounds, so that neither loop waits for the other.
    std::array<RoundedProducts::Group, kTermsAtOnce> products;
    for (; first < end; first += kTermsAtOnce) {
      const std::size_t terms = std::min(kTermsAtOnce, end - first);
      std::array<std::int64_t, kTermsAtOnce> is_near{};
      for (arma::uword group = 0; group < count; group += kGroup) {
        const std::int16_t* const vectors = rounded.colptr(group);
        for (std::size_t i = 0; i < terms; ++i) {
          prefetch(column(std::min<std::size_t>(first + i + kAhead, end - 1)), column_bytes());
          if (count - group > 2) {
            products[i] = loops_.group_products(column(first + i), vectors, count_);
            continue;
          }
          for (arma::uword k = 0; k < count - group; ++k)
            products[i][k] = loops_.product(column(first + i), vectors + k * count_, count_);
        }
        for (arma::uword k = group; k < std::min(count, group + kGroup); ++k) {
          mark_near(scales[k], {products.data(), terms}, k - group, &roundings_[first],
                    shrinkages[k].l1.memptr() + first, is_near.data());
        }
      }
      for (std::size_t i = 0; i < terms; ++i) {
        found.is_near[first + i] = static_cast<char>(is_near[i]);
        found.last[first + i] =
            scales.back().estimate(products[i][(count - 1) % kGroup], roundings_[first + i]);
      }
    }
  });
  return found;
}

arma::vec RoundedColumns::correlations(const arma::vec& residual, const Shrinkage& shrinkage,
                                       const Terms& terms) const {
  arma::Col<std::int16_t> rounded(count_, arma::fill::zeros);
  const RoundedResidual scale(residual.memptr(), unit_.rows(), rounded.memptr());
  arma::vec result(terms.size(), arma::fill::none);
  for (arma::uword i = 0; i < terms.size(); ++i) {
    if (i + kAhead < terms.size()) prefetch(column(terms[i + kAhead]), column_bytes());
    const arma::uword term = terms[i];
    const std::int32_t product = loops_.product(column(term), rounded.memptr(), count_);
    result[i] = scale.bound(product, roundings_[term]) < shrinkage.l1[term]
                    ? scale.estimate(product, roundings_[term])
                    : unit_.dot(term, residual);
  }
  return result;
}

}  // namespace basisfit
