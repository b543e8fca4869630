#pragma once

#include <vector>

#include "estimate/coordinates.h"
#include "solver/problem.h"
#include "summary/elimination.h"

namespace basisfit {

std::vector<std::size_t> terms_where(const Specification& spec, bool free);

/// What the penalty factors multiply each weight by. Requires that there are some.
arma::vec factor_scales(const Specification& spec);

/// A factor as the small problem that solvers take. The free terms F are eliminated, and the
/// others are divided by their scales:
///
///     Qᵀ·[Z_F, Z_P/scale, y] = ⎡R  coupling  free_target⎤
///                              ⎢0     A          b      ⎥
///                              ⎣0     0     unexplained ⎦
class Reduction {
 public:
  /// `scales` is per term. A term with scale 0 gets weight 0. The factor must outlive it.
  /// Parts are standardized on it too, unless they are `measured_on` another.
  Reduction(const Specification& spec, const Factor& factor, Elimination free,
            const arma::vec& scales, const Factor* measured_on = nullptr);
  Reduction(const Reduction&) = delete;
  Reduction& operator=(const Reduction&) = delete;

  /// Spares the solver computing AᵀA, given the cross products that the factor was made from. Both
  /// must outlive it.
  void look_up_products(const Factor& factor, const arma::mat& products);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Elimination& free() const { return free_; }
  /// The term of each column of A.
  [[nodiscard]] const arma::uvec& terms() const { return terms_; }
  /// Per column of A: 1/scale, or 0.
  [[nodiscard]] const arma::vec& gains() const { return gains_; }
  [[nodiscard]] const arma::mat& coupling() const { return coupling_; }
  [[nodiscard]] const arma::vec& free_target() const { return free_target_; }
  [[nodiscard]] double unexplained() const { return unexplained_; }

  /// The weights of all terms, for each column of weights on A, where each column of `targets`
  /// (or its only one) takes the place of `free_target`.
  [[nodiscard]] arma::mat all_weights(const arma::mat& solved, const arma::mat& targets) const;

 private:
  /// Then Q is I, since the factor's first column is 0 below its first row.
  [[nodiscard]] bool only_intercept_is_free() const;
  /// Qᵀ times a column of the factor, times `gain`.
  [[nodiscard]] arma::vec reflected(const Factor& factor, std::size_t column, double gain) const;
  void triangularize(bool already);
  void constrain(const Specification& spec);
  /// Makes the norm of each block the standard deviation of its contribution.
  void standardize_parts(const Factor& factor, Intercept intercept);

  std::size_t size_;
  Elimination free_;
  arma::uvec terms_;
  arma::vec gains_;
  arma::mat coupling_;
  arma::vec free_target_;
  Problem problem_;
  double unexplained_ = 0;
};

}  // namespace basisfit
