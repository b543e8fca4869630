#include "solver/ridge/echelon.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>

namespace basisfit {

Echelon independent_rows(const UnitProblem& unit) {
  arma::mat a = unit.original().a;
  arma::vec b = unit.original().b;
  a.each_row() %= unit.inverse_norms().t();
  arma::vec remaining = unit.norms();
  Echelon echelon;
  for (arma::uword row = 0; row < a.n_rows && arma::any(remaining); ++row) {
    echelon.pivots.push_back(remaining.index_max());
    const arma::uword height = a.n_rows - row;
    arma::vec mirror = arma::normalise(a.col(echelon.pivots.back()).tail(height));
    mirror[0] += std::copysign(1.0, mirror[0]);
    const auto reflect = [&](double* tail) {
      const double overlap = cblas_ddot(height, mirror.memptr(), 1, tail, 1);
      cblas_daxpy(height, -overlap / std::abs(mirror[0]), mirror.memptr(), 1, tail, 1);
    };
    reflect(b.memptr() + row);
    for (arma::uword term = 0; term < a.n_cols; ++term) {
      if (remaining[term] == 0) continue;
      double* tail = a.colptr(term) + row;
      reflect(tail);
      const double left = safe_norm(tail + 1, height - 1);
      remaining[term] = left > kRankTolerance ? left * unit.norms()[term] : 0;
      if (remaining[term] == 0) std::fill_n(tail + 1, height - 1, 0.0);
    }
  }
  const arma::uword rank = echelon.pivots.size();
  echelon.problem.a = a.head_rows(rank);
  echelon.problem.a.each_row() %= unit.norms().t();
  echelon.problem.b = b.head(rank);
  echelon.remainder = safe_norm(b.tail(b.n_elem - rank));
  return echelon;
}

}  // namespace basisfit
