#pragma once

#include "linalg/matrix.h"

namespace basisfit {

/// ‖x‖, without overflow or underflow.
double length(const double* x, std::size_t count);
inline double length(const arma::vec& x) { return length(x.memptr(), x.n_elem); }

arma::vec column_lengths(const arma::mat& matrix);

/// Replaces the upper triangle R by that of the QR factorization of [R; rows].
/// If `rows` is itself upper triangular, saying so saves two thirds of the work.
void add_to_triangle(arma::mat& triangle, arma::mat rows, bool rows_are_triangular = false);

enum class Half : char { upper = 'U', lower = 'L' };

/// Replaces that half of a symmetric matrix by its Cholesky factor. Returns how many columns were
/// factored before one proved not to be positive definite.
arma::uword cholesky(arma::mat& matrix, Half half);

/// Replaces the upper triangle of H by Cholesky's R, with RᵀR = H. Returns false unless H is
/// positive definite.
bool factor_in_place(arma::mat& triangle);

/// R⁻¹x and R⁻ᵀx, where R is as much of the upper triangle as x is long.
arma::vec solve_upper(const arma::mat& triangle, arma::vec x);
arma::vec solve_upper_transposed(const arma::mat& triangle, arma::vec x);

/// R⁻¹X, for a square R.
arma::mat divided_by_upper(const arma::mat& triangle, arma::mat x);

/// L·X, for a lower triangle L.
arma::mat lower_times(const arma::mat& triangle, arma::mat x);

/// R⁻¹, which has zeros below its diagonal.
arma::mat inverse_of_upper(const arma::mat& triangle);

/// R·Rᵀ. Requires such zeros.
arma::mat upper_times_transposed(const arma::mat& triangle);

// Both are estimates from below. But where a quick bound from above shows that the number is no
// more than `harmless`, they are that bound.

/// ‖R⁻¹‖₂.
double inverse_norm(const arma::mat& triangle, double harmless = 0);

/// The 2-norm condition number of an upper triangle.
double condition_number(const arma::mat& triangle, double harmless = 0);

}  // namespace basisfit
