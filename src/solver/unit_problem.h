#pragma once

#include <cmath>
#include <deque>
#include <vector>

#include "linalg/triangle.h"
#include "solver/problem.h"

namespace basisfit {

using Terms = std::vector<arma::uword>;

/// 0, 1, … count − 1.
Terms all_terms(arma::uword count);

/// A column this close to the span of others, relative to its norm, depends on them.
inline constexpr double kRankTolerance = 1e-13;

/// A problem seen with b and each nonzero column aⱼ divided by its norm, so that no product
/// overflows and one tolerance serves all terms. Its unknowns are xⱼ = wⱼ·‖aⱼ‖/‖b‖. A is not
/// copied.
class UnitProblem {
 public:
  explicit UnitProblem(const Problem& problem);

  [[nodiscard]] const Problem& original() const { return problem_; }
  [[nodiscard]] arma::uword rows() const { return problem_.a.n_rows; }
  [[nodiscard]] arma::uword terms() const { return problem_.a.n_cols; }
  [[nodiscard]] const arma::vec& b() const { return b_; }
  [[nodiscard]] bool penalized(arma::uword term) const { return penalized_[term] != 0; }
  [[nodiscard]] bool any_sign(arma::uword term) const { return any_sign_[term] != 0; }
  /// How fast the loss falls as a term leaves 0 in the best direction that it may take, given its
  /// correlation aⱼᵀr.
  [[nodiscard]] double descent_rate(arma::uword term, double correlation) const {
    return any_sign(term) ? std::abs(correlation) : correlation;
  }

  /// ‖aⱼ‖ and 1/‖aⱼ‖; both are 0 for a zero column.
  [[nodiscard]] const arma::vec& norms() const { return norms_; }
  [[nodiscard]] const arma::vec& inverse_norms() const { return inverse_norms_; }
  /// The ratio of the largest norm to the least that is not 0.
  [[nodiscard]] double spread() const {
    return norms_.empty() ? 0 : norms_.max() * inverse_norms_.max();
  }
  /// ‖b‖, or 1 if b is 0.
  [[nodiscard]] long double b_norm() const { return b_norm_; }
  /// wⱼ/xⱼ.
  [[nodiscard]] long double weight_unit(arma::uword term) const {
    return b_norm_ * inverse_norms_[term];
  }

  /// aⱼᵀv.
  [[nodiscard]] double dot(arma::uword term, const arma::vec& v) const;
  /// v += amount·aⱼ.
  void add(arma::uword term, double amount, arma::vec& v) const;
  [[nodiscard]] arma::mat columns(const Terms& terms) const;

  /// AᵀV.
  [[nodiscard]] arma::mat correlations(const arma::mat& v) const;
  /// The same for some terms.
  [[nodiscard]] arma::mat correlations(const arma::mat& v, const Terms& terms) const;
  /// A·X.
  [[nodiscard]] arma::mat times(arma::mat x) const;
  /// b − A·X, for weights in the original units.
  [[nodiscard]] arma::mat residuals(const arma::mat& weights) const;
  /// The same for weights that are 0 but for these terms.
  [[nodiscard]] arma::vec residual(const arma::vec& weights, const Terms& terms) const;

 private:
  /// xⱼ for this wⱼ.
  [[nodiscard]] double unknown(arma::uword term, double weight) const {
    return static_cast<double>(weight / b_norm_ * norms_[term]);
  }
  /// A column of A. If A is not stored, the few that are worked on are kept here.
  [[nodiscard]] const double* column(arma::uword term) const;
  /// The leading elements of a column, below which all are 0.
  [[nodiscard]] arma::uword height(arma::uword term) const {
    return problem_.triangular ? term + 1 : rows();
  }

  const Problem& problem_;
  arma::vec norms_;
  arma::vec inverse_norms_;
  long double b_norm_ = 1;
  arma::vec b_;
  std::vector<char> penalized_;
  std::vector<char> any_sign_;
  mutable std::deque<arma::vec> kept_columns_;
  mutable std::vector<const double*> kept_;  ///< Per term, or empty; null if it is not kept.
};

}  // namespace basisfit
