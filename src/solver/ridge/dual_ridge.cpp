#include "solver/ridge/dual_ridge.h"

namespace basisfit {
namespace {

constexpr arma::uword kLeastRowsForDual = 100;
constexpr double kLargestCorrection = 1e-8;

}  // namespace

bool DualRidge::suits(const UnitProblem& unit) {
  return unit.rows() >= kLeastRowsForDual && unit.norms().max() < 1e100 &&
         unit.inverse_norms().max() < 1e100;
}

DualRidge::DualRidge(const UnitProblem& unit)
    : unit_(unit),
      reduced_(independent_rows(unit).problem),
      products_(reduced_.a.whole() * reduced_.a.whole().t()) {}

std::optional<arma::mat> DualRidge::weights(const arma::vec& lambdas) const {
  const arma::mat& r = reduced_.a.whole();
  const double b_norm = unit_.b_norm();
  const arma::mat c = arma::repmat(reduced_.b / b_norm, 1, lambdas.n_elem);
  const arma::mat dual = products_.solve_shifted(lambdas, c);
  const arma::mat first = r.t() * dual;
  const arma::mat misfit = c - r * first - dual.each_row() % lambdas.t();
  const arma::mat correction = r.t() * products_.solve_shifted(lambdas, misfit);

  // Each weight counts times the size of its column.
  const arma::vec errors = column_lengths(correction.each_col() % unit_.norms());
  const arma::vec sizes = column_lengths(first.each_col() % unit_.norms());
  if (!arma::all(errors < kLargestCorrection * sizes)) return {};
  return (first + correction) * b_norm;
}

std::optional<arma::vec> DualRidge::singular_values() const {
  const std::optional<arma::vec> squares = products_.eigenvalues();
  if (!squares) return {};
  return arma::sqrt(*squares);
}

}  // namespace basisfit
