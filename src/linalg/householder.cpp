#include "linalg/householder.h"

#include <cblas.h>

// Armadillo has no wrapper for this routine.
extern "C" void dlarfg_(const int* n, double* alpha, double* x, const int* incx, double* tau);

namespace basisfit {

Householder::Householder(const double* x, std::size_t count) : u_(x, count), diagonal_(x[0]) {
  const auto n = static_cast<int>(count);
  const int stride = 1;
  dlarfg_(&n, &diagonal_, u_.memptr() + 1, &stride, &tau_);
  u_[0] = 1;
}

void Householder::apply(double* y) const {
  const auto n = static_cast<int>(u_.n_elem);
  cblas_daxpy(n, -tau_ * cblas_ddot(n, u_.memptr(), 1, y, 1), u_.memptr(), 1, y, 1);
}

}  // namespace basisfit
