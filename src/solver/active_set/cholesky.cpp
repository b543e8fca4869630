#include "solver/active_set/cholesky.h"

#include <algorithm>

namespace basisfit {

arma::uword cholesky(arma::mat& matrix) {
  char triangle = 'L';
  auto order = static_cast<arma::blas_int>(matrix.n_rows);
  arma::blas_int failed_at = 0;
  arma::lapack::potrf(&triangle, &order, matrix.memptr(), &order, &failed_at);
  return failed_at > 0 ? failed_at - 1 : order;
}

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
