#include "summary/elimination.h"

#include <cmath>
#include <limits>

#include "linalg/triangle.h"

namespace basisfit {
namespace {

// A column that is more than this share new cannot be explained by the others' rounding.
constexpr double kPlainlyNew = 1e-3;

/// The error that a column may carry: that of values printed with 15 digits, which is relative to
/// their uncentred size, and that of the factorization.
double rounding_error(const Factor& factor, std::size_t column, double error_factor) {
  constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
  const double growth = 32 + std::sqrt(static_cast<double>(factor.totals.rows)) / 4;
  return 16 * kEpsilon * error_factor * factor.size(column) +
         growth * kEpsilon * factor.mean_magnitude(column);
}

}  // namespace

Elimination::Elimination(const Factor& factor, const std::vector<std::size_t>& columns,
                         const std::vector<double>& error_factors) {
  const std::size_t most = std::min<std::size_t>({columns.size(), factor.r.n_rows, factor.rows()});
  r_.zeros(most, most);
  arma::vec errors(most);
  for (const std::size_t column : columns) {
    if (rank() == most) {
      dependent_.push_back({column, {}, true});
      continue;
    }
    arma::vec x = factor.r.col(column);
    reflect(x);
    const double remainder = length(x.memptr() + rank(), x.n_elem - rank());
    const double own_error =
        column == 0 ? 0 : rounding_error(factor, column, error_factors[column - 1]);
    errors(rank()) = own_error;
    if (remainder > own_error && remainder > kPlainlyNew * length(x)) {
      keep(column, x);
      continue;
    }
    const arma::vec parts = arma::abs(solve_upper(r_, x.head(rank())));
    const double error = own_error + arma::dot(parts, errors.head(rank()));
    if (remainder > error) {
      keep(column, x);
      continue;
    }
    Dependent& found = dependent_.emplace_back(Dependent{column, {}, false});
    const double noticeable = std::max(error, 1e-7 * factor.variation(column));
    for (std::size_t k = 0; k < rank(); ++k) {
      if (parts(k) * factor.variation(kept_[k]) > noticeable) found.on.push_back(kept_[k]);
    }
  }
  r_.resize(rank(), rank());
}

double Elimination::amplification(const Factor& factor, double harmless) const {
  if (rank() == 0) return 0;
  return inverse_norm(
      r_.each_row() / factor.mean_magnitude(arma::conv_to<arma::uvec>::from(kept_)).t(), harmless);
}

void Elimination::keep(std::size_t column, const arma::vec& reflected) {
  const std::size_t start = rank();
  kept_.push_back(column);
  r_.col(start).head(start + 1) = reflected.head(start + 1);

  // In a triangular factor the reflection is short, and usually not needed at all.
  std::size_t last = reflected.n_elem - 1;
  while (last > start && reflected(last) == 0) --last;
  if (last == start) return;
  reflections_.push_back({start, {reflected.memptr() + start, last - start + 1}});
  r_(start, start) = reflections_.back().householder.diagonal();
}

void Elimination::reflect(arma::vec& x) const {
  for (const auto& [start, householder] : reflections_) householder.apply(x.memptr() + start);
}

}  // namespace basisfit
