#include "linalg/tridiagonal.h"

#include <cmath>
#include <utility>

// Armadillo has no wrappers for these routines. The sizes at the end are those of the strings.
extern "C" {
void dsytrd_(const char* uplo, const int* n, double* a, const int* lda, double* d, double* e,
             double* tau, double* work, const int* lwork, int* info, std::size_t);
void dormtr_(const char* side, const char* uplo, const char* trans, const int* m, const int* n,
             const double* a, const int* lda, const double* tau, double* c, const int* ldc,
             double* work, const int* lwork, int* info, std::size_t, std::size_t, std::size_t);
void dptsv_(const int* n, const int* nrhs, double* d, double* e, double* b, const int* ldb,
            int* info);
void dpteqr_(const char* compz, const int* n, double* d, double* e, double* z, const int* ldz,
             double* work, int* info, std::size_t);
}

namespace basisfit {

Tridiagonal::Tridiagonal(arma::mat h)
    : reflections_(std::move(h)),
      scales_(reflections_.n_rows),
      diagonal_(reflections_.n_rows),
      subdiagonal_(reflections_.n_rows) {
  const int n = diagonal_.n_elem, room = 64 * n;
  arma::vec work(room, arma::fill::none);
  int info = 0;
  dsytrd_("L", &n, reflections_.memptr(), &n, diagonal_.memptr(), subdiagonal_.memptr(),
          scales_.memptr(), work.memptr(), &room, &info, 1);
}

void Tridiagonal::rotate(const char* operation, arma::mat& columns) const {
  const int n = diagonal_.n_elem, count = columns.n_cols, room = 64 * (count + 65);
  arma::vec work(room, arma::fill::none);
  int info = 0;
  dormtr_("L", "L", operation, &n, &count, reflections_.memptr(), &n, scales_.memptr(),
          columns.memptr(), &n, work.memptr(), &room, &info, 1, 1, 1);
}

arma::mat Tridiagonal::solve_shifted(const arma::vec& lambdas, arma::mat rhs) const {
  const int n = diagonal_.n_elem, one = 1;
  rotate("T", rhs);
  for (arma::uword k = 0; k < lambdas.n_elem; ++k) {
    arma::vec diagonal = diagonal_ + lambdas[k];
    arma::vec subdiagonal = subdiagonal_;
    int indefinite = 0;
    dptsv_(&n, &one, diagonal.memptr(), subdiagonal.memptr(), rhs.colptr(k), &n, &indefinite);
    if (indefinite != 0) rhs.col(k).fill(NAN);
  }
  rotate("N", rhs);
  return rhs;
}

std::optional<arma::vec> Tridiagonal::eigenvalues() const {
  const int n = diagonal_.n_elem, one = 1;
  arma::vec values = diagonal_;
  arma::vec subdiagonal = subdiagonal_;
  arma::vec work(4 * n);
  double no_vectors = 0;
  int failure = 0;
  dpteqr_("N", &n, values.memptr(), subdiagonal.memptr(), &no_vectors, &one, work.memptr(),
          &failure, 1);
  if (failure != 0) return {};
  return values;
}

}  // namespace basisfit
