#include "linalg/triangle.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include "support/parallel.h"

// Armadillo has no wrapper for this routine.
extern "C" void dtpqrt_(const int* m, const int* n, const int* l, const int* nb, double* a,
                        const int* lda, double* b, const int* ldb, double* t, const int* ldt,
                        double* work, int* info);

namespace basisfit {
namespace {

/// Below this order, calling the libraries takes longer than the arithmetic.
constexpr arma::uword kLeastOrderForBlas = 16;

using TriangleRoutine = decltype(cblas_dtrsv);

arma::vec applied(TriangleRoutine routine, const arma::mat& triangle, CBLAS_TRANSPOSE transpose,
                  arma::vec x) {
  if (x.is_empty()) return x;
  routine(CblasColMajor, CblasUpper, transpose, CblasNonUnit, static_cast<int>(x.n_elem),
          triangle.memptr(), static_cast<int>(triangle.n_rows), x.memptr(), 1);
  return x;
}

/// Solves R·x = b in place, for the first `count` rows of a small triangle.
void substitute_back(const arma::mat& triangle, double* x, arma::uword count) {
  for (arma::uword j = count; j-- > 0;) {
    if (x[j] == 0) continue;
    x[j] /= triangle.at(j, j);
    for (arma::uword i = 0; i < j; ++i) x[i] -= triangle.at(i, j) * x[j];
  }
}

/// The same for Rᵀ·x = b.
void substitute_forward(const arma::mat& triangle, double* x, arma::uword count) {
  for (arma::uword j = 0; j < count; ++j)
    x[j] = (x[j] - std::inner_product(x, x + j, triangle.colptr(j), 0.0)) / triangle.at(j, j);
}

/// The largest singular value of R (with dtrmv) or R⁻¹ (with dtrsv), by power iteration.
double largest_gain(TriangleRoutine routine, const arma::mat& triangle, int steps) {
  arma::vec x = arma::cos(arma::square(arma::regspace(1.0, static_cast<double>(triangle.n_cols))));
  for (int step = 0; step < steps; ++step) {
    x /= length(x);
    x = applied(routine, triangle, step % 2 == 0 ? CblasTrans : CblasNoTrans, std::move(x));
  }
  return length(x);
}

/// No element of R⁻¹ is larger than in the inverse of the matrix that has |rᵢᵢ| on its diagonal and
/// −|rᵢⱼ| above it. That inverse is not negative, so the length of its row sums bounds its norm.
double bound_on_inverse(const arma::mat& triangle) {
  arma::vec sums(triangle.n_cols, arma::fill::ones);
  for (arma::uword j = triangle.n_cols; j-- > 0;) {
    const double own = sums[j] /= std::abs(triangle.at(j, j));
    for (arma::uword i = 0; i < j; ++i) sums[i] += std::abs(triangle.at(i, j)) * own;
  }
  return length(sums);
}

/// Calls `visit(first, end)` side by side for fixed stripes of a square's columns.
template <class Visit>
void for_each_stripe(int order, const Visit& visit) {
  constexpr int kStripe = 128;
  in_stretches((order + kStripe - 1) / kStripe, std::size_t{kStripe} * order,
               [&](std::size_t k, std::size_t end) {
                 for (int first = static_cast<int>(k) * kStripe; k < end; ++k, first += kStripe)
                   visit(first, std::min(first + kStripe, order));
               });
}

}  // namespace

double length(const double* x, std::size_t count) {
  const double squares = count < kLeastOrderForBlas
                             ? std::inner_product(x, x + count, x, 0.0)
                             : cblas_ddot(static_cast<int>(count), x, 1, x, 1);
  if (squares > 1e-280 && squares < 1e280) return std::sqrt(squares);
  if (std::all_of(x, x + count, [](double value) { return value == 0; })) return 0;
  return cblas_dnrm2(static_cast<int>(count), x, 1);
}

arma::vec column_lengths(const arma::mat& matrix) {
  arma::vec lengths(matrix.n_cols, arma::fill::none);
  for (arma::uword j = 0; j < matrix.n_cols; ++j) {
    lengths[j] = length(matrix.colptr(j), matrix.n_rows);
  }
  return lengths;
}

void add_to_triangle(arma::mat& triangle, arma::mat rows, bool rows_are_triangular) {
  if (rows.is_empty()) return;
  const auto m = static_cast<int>(rows.n_rows);
  const auto n = static_cast<int>(rows.n_cols);
  const int l = rows_are_triangular ? n : 0;
  const int panel = std::min(n, n < 500 ? 8 : 32);
  arma::mat reflectors(panel, n, arma::fill::none);
  arma::mat work(panel, n, arma::fill::none);
  int info = 0;  // Reports nothing but illegal arguments.
  dtpqrt_(&m, &n, &l, &panel, triangle.memptr(), &n, rows.memptr(), &m, reflectors.memptr(), &panel,
          work.memptr(), &info);
}

arma::uword cholesky(arma::mat& matrix, Half half) {
  auto letter = static_cast<char>(half);
  auto order = static_cast<arma::blas_int>(matrix.n_rows);
  arma::blas_int failed_at = 0;
  arma::lapack::potrf(&letter, &order, matrix.memptr(), &order, &failed_at);
  return failed_at > 0 ? failed_at - 1 : order;
}

bool factor_in_place(arma::mat& triangle) {
  if (triangle.n_rows >= kLeastOrderForBlas)
    return cholesky(triangle, Half::upper) == triangle.n_rows;
  for (arma::uword j = 0; j < triangle.n_cols; ++j) {
    double* const column = triangle.colptr(j);
    substitute_forward(triangle, column, j);
    const double square = column[j] - std::inner_product(column, column + j, column, 0.0);
    if (!(square > 0)) return false;
    column[j] = std::sqrt(square);
  }
  return true;
}

arma::vec solve_upper(const arma::mat& triangle, arma::vec x) {
  if (x.n_elem >= kLeastOrderForBlas)
    return applied(cblas_dtrsv, triangle, CblasNoTrans, std::move(x));
  substitute_back(triangle, x.memptr(), x.n_elem);
  return x;
}

arma::vec solve_upper_transposed(const arma::mat& triangle, arma::vec x) {
  return applied(cblas_dtrsv, triangle, CblasTrans, std::move(x));
}

arma::mat divided_by_upper(const arma::mat& triangle, arma::mat x) {
  if (std::max(x.n_rows, x.n_cols) < kLeastOrderForBlas || x.is_empty()) {
    for (arma::uword k = 0; k < x.n_cols; ++k) substitute_back(triangle, x.colptr(k), x.n_rows);
    return x;
  }
  const auto n = static_cast<int>(x.n_rows);
  cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, n,
              static_cast<int>(x.n_cols), 1, triangle.memptr(), n, x.memptr(), n);
  return x;
}

arma::mat lower_times(const arma::mat& triangle, arma::mat x) {
  if (x.is_empty()) return x;
  const auto n = static_cast<int>(x.n_rows);
  cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n,
              static_cast<int>(x.n_cols), 1, triangle.memptr(), n, x.memptr(), n);
  return x;
}

arma::mat inverse_of_upper(const arma::mat& triangle) {
  const auto n = static_cast<int>(triangle.n_rows);
  arma::mat inverse(n, n, arma::fill::eye);
  if (triangle.n_rows < kLeastOrderForBlas) return divided_by_upper(triangle, std::move(inverse));
  for_each_stripe(n, [&](int first, int end) {
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, end, end - first,
                1, triangle.memptr(), n, inverse.colptr(first), n);
  });
  return inverse;
}

arma::mat upper_times_transposed(const arma::mat& triangle) {
  const auto n = static_cast<int>(triangle.n_rows);
  arma::mat product(n, n, arma::fill::none);
  for_each_stripe(n, [&](int first, int end) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, end, end - first, n - first, 1,
                triangle.colptr(first), n, &triangle.at(first, first), n, 0, product.colptr(first),
                n);
    for (int i = 0; i < end; ++i) {
      for (int j = std::max(first, i + 1); j < end; ++j) product.at(j, i) = product.at(i, j);
    }
  });
  return product;
}

double inverse_norm(const arma::mat& triangle, double harmless) {
  const double bound = harmless > 0 ? bound_on_inverse(triangle) : NAN;
  return bound <= harmless ? bound : largest_gain(cblas_dtrsv, triangle, 10);
}

double condition_number(const arma::mat& triangle, double harmless) {
  const double bound = length(triangle.memptr(), triangle.n_elem) * bound_on_inverse(triangle);
  return bound <= harmless ? bound
                           : largest_gain(cblas_dtrmv, triangle, 6) * inverse_norm(triangle);
}

}  // namespace basisfit
