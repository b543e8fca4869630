#pragma once

#include <armadillo>
#include <cstdint>
#include <memory>
#include <vector>

#include "support/precise.h"

namespace basisfit {

/// How rows are compressed. Cross products are about four times as fast as QR, and lose twice the
/// digits.
enum class Factorization { qr, cholesky };

/// Of a set of rows with weights v.
struct Totals {
  std::uint64_t rows = 0;
  double weight = 0;      ///< N = Σ v
  double log_weight = 0;  ///< Σ ln v
};

/// All that least squares needs of the rows Z = √v·([1, Φ, y] − shift). Summaries add up.
///
/// It keeps the rows themselves until they outnumber the terms, and from then on a square matrix:
/// the R of Z = QR, or the upper half of ZᵀZ.
class Summary {
 public:
  /// The shift is near the data, so that sums do not cancel. Its first element is 0.
  Summary(Factorization route, const arma::vec& shift)
      : route_(route), shift_(std::make_shared<arma::vec>(shift)) {}

  /// Without rows, but with the same route and shift.
  [[nodiscard]] Summary blank() const { return {route_, shift_}; }

  /// Each column of `rows` is a row of Z.
  void add_rows(arma::mat rows, const Totals& totals);
  /// Adds rows that QR has compressed already.
  void add_triangle(const arma::mat& triangle, const Totals& totals);
  /// Requires the same route and shift.
  void add(const Summary& other);
  /// Notes that rows which were added were computed from columns of these lengths.
  void inherit(const arma::vec& magnitudes);
  /// Leaves either rows or a square, not both.
  void settle();

  [[nodiscard]] Factorization route() const { return route_; }
  [[nodiscard]] const arma::vec& shift() const { return *shift_; }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] std::size_t width() const { return shift_->n_elem; }
  [[nodiscard]] const arma::mat& square() const { return square_; }
  /// Per column, the length of what a change of shift or terms computed it from. The column may be
  /// far shorter now, but keeps that rounding error. Empty if there was no such change.
  [[nodiscard]] const arma::vec& inherited() const { return inherited_; }
  /// Each kept row is `width()` numbers long.
  [[nodiscard]] std::vector<const double*> kept_rows() const;
  /// True if a column was so small that its cross products underflowed.
  [[nodiscard]] bool underflowed() const { return underflowed_; }

  /// Σ v·(y − ŷ)² for each column u of `weights`, where ŷ − anchor_y = u₀ + Σ uⱼ(φⱼ − anchorⱼ).
  [[nodiscard]] std::vector<Wide> squared_errors(const arma::vec& anchor,
                                                 const arma::mat& weights) const;

 private:
  Summary(Factorization route, std::shared_ptr<const arma::vec> shift)
      : route_(route), shift_(std::move(shift)) {}

  void count(const Totals& more);
  void add_square(const arma::mat& square);
  void compress_if_due();
  void compress();
  void absorb(const arma::mat& rows);
  template <class Visit>
  void for_each_block(const Visit& visit) const;

  Factorization route_;
  std::shared_ptr<const arma::vec> shift_;
  Totals totals_;
  std::vector<std::shared_ptr<const arma::mat>> kept_;  ///< Shared, so that adding is cheap.
  std::size_t kept_count_ = 0;
  arma::mat square_;
  arma::vec inherited_;
  bool underflowed_ = false;
};

/// Requires at least one.
Summary sum_of(const std::vector<Summary>& summaries);

}  // namespace basisfit
