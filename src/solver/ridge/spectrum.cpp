#include "solver/ridge/spectrum.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "solver/ridge/echelon.h"
#include "solver/ridge/svd.h"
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
  return {s.head(rank), {}, rotated.head(rank), length(rotated.tail(rotated.n_elem - rank))};
}

/// Whether no scaled column has more than rounding error in the directions of U after `rank`.
bool only_noise_after(const UnitProblem& unit, const arma::mat& u, arma::uword rank) {
  return rank == u.n_cols ||
         arma::abs(unit.correlations(u.tail_cols(u.n_cols - rank))).max() <= kRankTolerance;
}

/// The usual method. Its errors are relative to the largest column, and can swamp the smallest.
std::optional<Svd> by_bidiagonal(const UnitProblem& unit) {
  const double largest = unit.norms().max();
  const double spread = unit.spread();
  if (spread > kBidiagonalCondition) return {};
  arma::mat u;
  arma::vec s;
  arma::mat v;
  if (!arma::svd_econ(v, s, u, unit.original().a.whole().t())) return {};
  const bool even = spread <= kEvenColumns;
  const double least =
      even ? std::max(kRankTolerance * largest, 4e-15 * s[0]) : s[0] / kBidiagonalCondition;
  const arma::uword rank = arma::accu(s > least);
  if (!even && !only_noise_after(unit, u, rank)) return {};
  Svd svd{truncated(unit.original(), u, s, rank), {}};
  svd.spectrum.v = v.head_cols(rank);
  return svd;
}

/// Jacobi's V is exact to 1e-16, which is too coarse where a large column meets a small direction.
/// Those elements follow by back substitution from R·v = s·u.
void refine_large_terms(const Echelon& echelon, const arma::mat& u, const arma::vec& s,
                        arma::mat& v) {
  const arma::mat& r = echelon.problem.a.whole();
  const arma::uvec pivots(echelon.pivots);
  for (arma::uword i = 0; i < s.n_elem; ++i) {
    arma::uword large = 0;
    while (large < pivots.n_elem && std::abs(r.at(large, pivots[large])) > 30 * s[i]) {
      v.at(pivots[large++], i) = 0;
    }
    if (large == 0) continue;
    arma::vec rest = s[i] * u.col(i) - r * v.col(i);
    while (large-- > 0) {
      const arma::uword term = pivots[large];
      v.at(term, i) = rest[large] / r.at(large, term);
      rest -= v.at(term, i) * r.col(term);
    }
  }
}

/// Jacobi's method, whose errors are relative to each column.
Svd by_rotations(const UnitProblem& unit) {
  const Echelon echelon = independent_rows(unit);
  arma::mat tall = echelon.problem.a.whole().t();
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
  if (failure != 0)
    throw Error("the singular values did not converge",
                fmt::format("try {}", option::kStandardize));
  s *= work[0] / work[1];
  refine_large_terms(echelon, u, s, v);
  Svd svd{truncated(echelon.problem, u, s, arma::accu(s > 0)), {}};
  svd.spectrum.v = v.head_cols(svd.spectrum.s.n_elem);
  svd.spectrum.remainder = std::hypot(svd.spectrum.remainder, echelon.remainder);
  return svd;
}

}  // namespace

std::optional<Svd> svd_by_eigenvalues(const UnitProblem& unit) {
  const Problem& problem = unit.original();
  const double largest = unit.norms().max();
  if (unit.rows() < kLeastRowsForEigenvalues || largest > 1e100 || largest < 1e-100) return {};
  arma::vec squares;
  arma::mat u;
  if (!arma::eig_sym(squares, u, arma::mat(problem.a.whole() * problem.a.whole().t()))) return {};
  const arma::vec s = arma::sqrt(arma::abs(arma::reverse(squares)));
  u = arma::fliplr(u);
  const arma::uword rank = arma::accu(s > s[0] / kEigenvalueCondition);
  if (!only_noise_after(unit, u, rank)) return {};
  Svd svd{truncated(problem, u, s, rank), u.head_cols(rank)};
  svd.u_over_s.each_row() /= svd.spectrum.s.t();
  return svd;
}

Svd singular_values(const UnitProblem& unit) {
  if (!arma::any(unit.norms())) {
    return {{{}, arma::mat(unit.terms(), 0), {}, length(unit.original().b)}, {}};
  }
  if (auto svd = svd_by_eigenvalues(unit)) return std::move(*svd);
  Svd svd = by_bidiagonal(unit).value_or(Svd{});
  if (svd.spectrum.s.empty()) svd = by_rotations(unit);
  // A zero column has no part in any direction, not even by rounding.
  svd.spectrum.v.rows(arma::find(unit.norms() == 0)).zeros();
  return svd;
}

Spectrum decompose(const Problem& problem) {
  Svd svd = singular_values(UnitProblem(problem));
  if (!svd.u_over_s.empty()) svd.spectrum.v = problem.a.transposed_times(svd.u_over_s);
  return std::move(svd.spectrum);
}

}  // namespace basisfit
