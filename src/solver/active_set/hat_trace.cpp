#include "solver/active_set/hat_trace.h"

#include <algorithm>

namespace basisfit {

// The trace is the order of H, less ‖L⁻¹·diag(√ridges)‖².
double hat_trace_of(arma::mat lower, const arma::vec& ridges) {
  if (lower.empty()) return 0;
  char triangle = 'L';
  char diagonal = 'N';
  auto order = static_cast<arma::blas_int>(lower.n_rows);
  arma::blas_int failure = 0;
  arma::lapack::trtri(&triangle, &diagonal, &order, lower.memptr(), &order, &failure);
  double trace = 0;
  for (arma::uword j = 0; j < lower.n_cols; ++j) {
    const auto column = lower.col(j).tail(lower.n_rows - j);
    trace += 1 - ridges[j] * arma::dot(column, column);
  }
  return std::max(0.0, trace);
}

}  // namespace basisfit
