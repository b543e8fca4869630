#include "solver/spectrum.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "solver/svd.h"
#include "support/error.h"

// LAPACK's Jacobi SVD, which Armadillo does not wrap. The last six are the lengths of the first
// six.
extern "C" void dgejsv_(const char* joba, const char* jobu, const char* jobv, const char* jobr,
                        const char* jobt, const char* jobp, const int* m, const int* n, double* a,
                        const int* lda, double* sva, double* u, const int* ldu, double* v,
                        const int* ldv, double* work, const int* lwork, int* iwork, int* info,
                        std::size_t, std::size_t, std::size_t, std::size_t, std::size_t,
                        std::size_t);

namespace basisfit {
namespace {

/// Below this many rows, the eigenvalue method saves no time worth its digits.
constexpr arma::uword kLeastRowsForEigenvalues = 64;
// The ratios of singular values within which each quick method keeps about ten digits.
constexpr double kEigenvalueCondition = 1e3;
constexpr double kBidiagonalCondition = 1e6;
/// Columns within this ratio of sizes are as good as scaled.
constexpr double kEvenColumns = 30;

/// Given all of U, with the singular values in descending order.
Spectrum truncated(const Problem& problem, const arma::mat& u, const arma::vec& s,
                   arma::uword rank) {
  const arma::vec rotated = u.t() * problem.b;
  return {s.head(rank), {}, rotated.head(rank), safe_norm(rotated.tail(rotated.n_elem - rank))};
}

/// Whether no scaled column has more than rounding error in the directions of U after `rank`.
bool only_noise_after(const UnitProblem& unit, const arma::mat& u, arma::uword rank) {
  return rank == u.n_cols ||
         arma::abs(unit.correlations(u.tail_cols(u.n_cols - rank))).max() <= kRankTolerance;
}

/// From A·Aᵀ = U·diag(s²)·Uᵀ.
std::optional<Svd> by_eigenvalues(const UnitProblem& unit) {
  const Problem& problem = unit.original();
  const double largest = unit.norms().max();
  if (unit.rows() < kLeastRowsForEigenvalues || largest > 1e100 || largest < 1e-100) return {};
  arma::vec squares;
  arma::mat u;
  if (!arma::eig_sym(squares, u, arma::mat(problem.a * problem.a.t()))) return {};
  const arma::vec s = arma::sqrt(arma::abs(arma::reverse(squares)));
  u = arma::fliplr(u);
  const arma::uword rank = arma::accu(s > s[0] / kEigenvalueCondition);
  if (!only_noise_after(unit, u, rank)) return {};
  Svd svd{truncated(problem, u, s, rank), u.head_cols(rank)};
  svd.u_over_s.each_row() /= svd.spectrum.s.t();
  return svd;
}

/// The usual method. Its errors are relative to the largest column, and can swamp the smallest.
std::optional<Svd> by_bidiagonal(const UnitProblem& unit) {
  const double largest = unit.norms().max();
  const double spread = largest * unit.inverse_norms().max();
  if (spread > kBidiagonalCondition) return {};
  arma::mat u;
  arma::vec s;
  arma::mat v;
  if (!arma::svd_econ(v, s, u, unit.original().a.t())) return {};
  const bool even = spread <= kEvenColumns;
  const double least =
      even ? std::max(kRankTolerance * largest, 4e-15 * s[0]) : s[0] / kBidiagonalCondition;
  const arma::uword rank = arma::accu(s > least);
  if (!even && !only_noise_after(unit, u, rank)) return {};
  Svd svd{truncated(unit.original(), u, s, rank), {}};
  svd.spectrum.v = v.head_cols(rank);
  return svd;
}

/// Householder QR that takes the largest remaining column first, and sets what remains of a column
/// to 0 once that is rounding error for its size. Returns R's nonzero rows; b becomes Qᵀb.
arma::mat independent_rows(const UnitProblem& unit, arma::vec& b) {
  arma::mat a = unit.original().a;
  a.each_row() %= unit.inverse_norms().t();
  arma::vec remaining = unit.norms();
  arma::uword rank = 0;
  for (; rank < a.n_rows && remaining.max() > 0; ++rank) {
    const arma::uword height = a.n_rows - rank;
    arma::vec mirror = arma::normalise(a.col(remaining.index_max()).tail(height));
    mirror[0] += std::copysign(1.0, mirror[0]);
    const auto reflect = [&](double* column) {
      arma::vec tail(column + rank, height, false, true);
      tail -= arma::dot(mirror, tail) / std::abs(mirror[0]) * mirror;
    };
    reflect(b.memptr());
    for (arma::uword term = 0; term < a.n_cols; ++term) {
      if (remaining[term] == 0) continue;
      reflect(a.colptr(term));
      double* below = a.colptr(term) + rank + 1;
      const double left = safe_norm(below, height - 1);
      remaining[term] = left > kRankTolerance ? left * unit.norms()[term] : 0;
      if (remaining[term] == 0) std::fill_n(below, height - 1, 0.0);
    }
  }
  a.each_row() %= unit.norms().t();
  return a.head_rows(rank);
}

/// Jacobi's method, whose errors are relative to each column.
Svd by_rotations(const UnitProblem& unit) {
  arma::vec b = unit.original().b;
  arma::mat tall = independent_rows(unit, b).t();
  const int terms = tall.n_rows;
  const int rank = tall.n_cols;
  arma::vec s(rank);
  arma::mat v(terms, rank);
  arma::mat u(rank, rank);
  const int room = 2 * terms + 2 * rank * rank + 70 * rank + 7;
  arma::vec work(room);
  std::vector<int> integers(terms + 3 * rank + 3);
  int failure = 0;
  dgejsv_("F", "U", "V", "N", "N", "N", &terms, &rank, tall.memptr(), &terms, s.memptr(),
          v.memptr(), &terms, u.memptr(), &rank, work.memptr(), &room, integers.data(), &failure, 1,
          1, 1, 1, 1, 1);
  if (failure != 0) throw Error("the singular values did not converge", "try --standardize");
  s *= work[0] / work[1];
  const arma::uword positive = arma::accu(s > 0);
  b.head(rank) = u.t() * b.head(rank);
  return {{s.head(positive), v.head_cols(positive), b.head(positive),
           safe_norm(b.tail(b.n_elem - positive))},
          {}};
}

}  // namespace

Svd singular_values(const UnitProblem& unit) {
  if (!arma::any(unit.norms())) {
    return {{{}, arma::mat(unit.terms(), 0), {}, safe_norm(unit.original().b)}, {}};
  }
  if (auto svd = by_eigenvalues(unit)) return std::move(*svd);
  Svd svd = by_bidiagonal(unit).value_or(Svd{});
  if (svd.spectrum.s.empty()) svd = by_rotations(unit);
  // A zero column has no part in any direction, not even by rounding.
  svd.spectrum.v.rows(arma::find(unit.norms() == 0)).zeros();
  return svd;
}

Spectrum decompose(const Problem& problem) {
  Svd svd = singular_values(UnitProblem(problem));
  if (!svd.u_over_s.empty()) svd.spectrum.v = problem.a.t() * svd.u_over_s;
  return std::move(svd.spectrum);
}

}  // namespace basisfit
