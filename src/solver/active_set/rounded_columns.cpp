#include "solver/active_set/rounded_columns.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/parallel.h"
#include "support/prefetch.h"

namespace basisfit {
namespace {

using Rounding = RoundedProducts::Rounding;

constexpr arma::uword kGroup = RoundedProducts::kGroup;
/// How many columns before its turn each is fetched from memory.
constexpr arma::uword kAhead = 4;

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
        INT16_MAX, INT32_MAX / (std::sqrt(rows) * RoundedProducts::kLargestInColumn));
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

}  // namespace

RoundedColumns::RoundedColumns(const UnitProblem& unit)
    : unit_(unit),
      stride_(padded(unit.rows())),
      bytes_(stride_ * unit.terms(), arma::fill::none),
      roundings_(unit.terms()) {
  in_stretches(unit.terms(), unit.rows(), [&](std::size_t first, std::size_t end) {
    arma::vec values(stride_, arma::fill::zeros);
    for (arma::uword term = first; term < end; ++term) {
      unit.original().a.copy_column(term, values.memptr());
      roundings_[term] =
          loops_.round_column(values.memptr(), unit.inverse_norms()[term], stride_,
                              reinterpret_cast<std::int8_t*>(&bytes_[term * stride_]));
    }
  });
}

RoundedColumns::Screening RoundedColumns::screen(const arma::mat& residuals,
                                                 const std::vector<Shrinkage>& shrinkages) const {
  const arma::uword count = residuals.n_cols;
  arma::Mat<std::int16_t> rounded(stride_, count + kGroup - 1, arma::fill::zeros);
  std::vector<RoundedResidual> scales;
  scales.reserve(count);
  for (arma::uword k = 0; k < count; ++k)
    scales.emplace_back(residuals.colptr(k), unit_.rows(), rounded.colptr(k));

  Screening found{std::vector<char>(unit_.terms()), arma::vec(unit_.terms(), arma::fill::none)};
  in_stretches(unit_.terms(), unit_.rows(), [&](std::size_t first, std::size_t end) {
    // The products of some terms, and then their bounds, so that neither loop waits for the other.
    constexpr std::size_t kTermsAtOnce = 64;
    std::array<RoundedProducts::Group, kTermsAtOnce> products;
    for (; first < end; first += kTermsAtOnce) {
      const std::size_t terms = std::min(kTermsAtOnce, end - first);
      for (arma::uword group = 0; group < count; group += kGroup) {
        for (std::size_t i = 0; i < terms; ++i) {
          prefetch(column(std::min<std::size_t>(first + i + kAhead, end - 1)), stride_);
          const std::int16_t* const vectors = rounded.colptr(group);
          if (count - group > 2) {
            products[i] = loops_.group_products(column(first + i), vectors, stride_);
            continue;
          }
          for (arma::uword k = 0; k < count - group; ++k)
            products[i][k] = loops_.product(column(first + i), vectors + k * stride_, stride_);
        }
        for (arma::uword k = group; k < std::min(count, group + kGroup); ++k) {
          const RoundedResidual scale = scales[k];
          const double* const l1 = shrinkages[k].l1.memptr() + first;
          const Rounding* const roundings = &roundings_[first];
          for (std::size_t i = 0; i < terms; ++i) {
            if (!(scale.bound(products[i][k - group], roundings[i]) < l1[i]))
              found.is_near[first + i] = 1;
          }
        }
      }
      for (std::size_t i = 0; i < terms; ++i) {
        found.last[first + i] =
            scales.back().estimate(products[i][(count - 1) % kGroup], roundings_[first + i]);
      }
    }
  });
  return found;
}

arma::vec RoundedColumns::correlations(const arma::vec& residual, const Shrinkage& shrinkage,
                                       const Terms& terms) const {
  arma::Col<std::int16_t> rounded(stride_, arma::fill::zeros);
  const RoundedResidual scale(residual.memptr(), unit_.rows(), rounded.memptr());
  arma::vec result(terms.size(), arma::fill::none);
  for (arma::uword i = 0; i < terms.size(); ++i) {
    if (i + kAhead < terms.size()) prefetch(column(terms[i + kAhead]), stride_);
    const arma::uword term = terms[i];
    const std::int32_t product = loops_.product(column(term), rounded.memptr(), stride_);
    result[i] = scale.bound(product, roundings_[term]) < shrinkage.l1[term]
                    ? scale.estimate(product, roundings_[term])
                    : unit_.dot(term, residual);
  }
  return result;
}

}  // namespace basisfit
