#include "linalg/pivoted_qr.h"

#include <utility>

// Armadillo has no wrappers for these routines. The sizes at the end are those of the strings.
extern "C" void dlarft_(const char* direct, const char* storev, const int* n, const int* k,
                        const double* v, const int* ldv, const double* tau, double* t,
                        const int* ldt, std::size_t, std::size_t);
extern "C" void dlarfb_(const char* side, const char* trans, const char* direct, const char* storev,
                        const int* m, const int* n, const int* k, const double* v, const int* ldv,
                        const double* t, const int* ldt, double* c, const int* ldc, double* work,
                        const int* ldwork, std::size_t, std::size_t, std::size_t, std::size_t);

namespace basisfit {
namespace {

/// Enough for LAPACK to work in blocks on this many columns.
arma::vec qr_workspace(arma::uword columns) {
  return arma::vec(64 * (columns + 1), arma::fill::none);
}

}  // namespace

// `info` reports nothing but illegal arguments.

PivotedQr::PivotedQr(arma::mat a) : packed_(std::move(a)), scales_(packed_.n_cols) {
  arma::vec work = qr_workspace(packed_.n_cols);
  int rows = packed_.n_rows, columns = packed_.n_cols, room = work.n_elem, info = 0;
  arma::Col<int> pivots(columns, arma::fill::zeros);
  arma::lapack::geqp3(&rows, &columns, packed_.memptr(), &rows, pivots.memptr(), scales_.memptr(),
                      work.memptr(), &room, &info);
  order_ = arma::conv_to<arma::uvec>::from(pivots) - 1;
}

arma::mat PivotedQr::q() const {
  arma::mat q = packed_;
  arma::vec scales = scales_;
  arma::vec work = qr_workspace(q.n_cols);
  int rows = q.n_rows, columns = q.n_cols, room = work.n_elem, info = 0;
  arma::lapack::orgqr(&rows, &columns, &columns, q.memptr(), &rows, scales.memptr(), work.memptr(),
                      &room, &info);
  return q;
}

void PivotedQr::apply_transposed(arma::uword count, arma::mat& matrix, arma::uword corner) const {
  const int rows = packed_.n_rows, columns = matrix.n_cols - corner, stride = matrix.n_rows;
  const int k = count;
  arma::mat block(k, k);  // The reflections together are I − V·block·Vᵀ.
  arma::mat work(columns, k, arma::fill::none);
  dlarft_("F", "C", &rows, &k, packed_.memptr(), &rows, scales_.memptr(), block.memptr(), &k, 1, 1);
  dlarfb_("L", "T", "F", "C", &rows, &columns, &k, packed_.memptr(), &rows, block.memptr(), &k,
          &matrix.at(corner, corner), &stride, work.memptr(), &columns, 1, 1, 1, 1);
}

}  // namespace basisfit
