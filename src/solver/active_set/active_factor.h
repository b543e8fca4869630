#pragma once

#include <memory>
#include <span>

#include "solver/active_set/gram.h"

namespace basisfit {

/// L with L·Lᵀ = H = AₛᵀAₛ + diag(ridge), for a changing list s of independent terms, together with
/// the right-hand side h of the Newton equation H·step = h.
///
/// Rows come from inner products where those keep enough digits, and otherwise from orthogonalizing
/// the column itself, so L is as good as the factor of a QR decomposition.
class ActiveFactor {
 public:
  explicit ActiveFactor(const UnitProblem& unit);

  /// A term to be added, with its diagonal and its element of h.
  struct Entry {
    arma::uword term;
    double ridge;
    double rhs;
  };

  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] arma::uword size() const { return terms_.size(); }

  /// Adds, in order, the entries whose columns do not depend on those before them.
  void append(std::span<const Entry> entries);
  /// Puts an entry in the place of a term, unless it depends on the others. Either way the order
  /// changes, and h must be set again.
  bool replace(arma::uword position, const Entry& entry);
  void remove(arma::uword position);
  void clear();

  struct Projection {
    arma::vec row;        ///< The column's row of L, without the pivot.
    arma::vec z;          ///< Aₛ·z is nearest to the column.
    double distance = 0;  ///< Between the two; the pivot.

    /// The distance that rounding error could give a dependent column.
    [[nodiscard]] double noise() const { return kRankTolerance * (1 + length(z)); }
  };
  [[nodiscard]] Projection project(const Entry& entry) const;

  void set_rhs(const arma::vec& h);
  /// Updates h for a move of `share` times the step.
  void advance(double share) { forward_rhs_ *= 1 - share; }
  /// Updates h for a move by `change`, which is mostly zeros.
  void shift(const arma::vec& change) { forward_rhs_ -= transposed_times(change); }
  /// H⁻¹h.
  [[nodiscard]] arma::vec step() const { return solve(forward_rhs_, true); }
  /// H⁻¹V.
  [[nodiscard]] arma::mat inverse_times(const arma::mat& v) const;

  /// √(vᵀHv) for the step, and for a vector that is mostly zeros.
  [[nodiscard]] double step_length() const { return length(forward_rhs_); }
  [[nodiscard]] double length_of(const arma::vec& v) const { return length(transposed_times(v)); }

  /// A rough ‖L⁻¹‖, at least 1.
  [[nodiscard]] double condition() const;
  /// Whether L was built on terms that were far closer to dependent than the present ones. It keeps
  /// their rounding errors, even after they have left, until it is cleared.
  [[nodiscard]] bool needs_refactoring() const { return worst_condition_ > 100 * condition(); }
  /// The trace of Aₛ·H⁻¹·Aₛᵀ.
  [[nodiscard]] double hat_trace() const;

 private:
  arma::uword append_by_products(std::span<const Entry> entries);
  void append_row(const Entry& entry, const Projection& projection);
  void reserve(arma::uword count);
  /// L⁻¹V or L⁻ᵀV.
  [[nodiscard]] arma::mat solve(arma::mat v, bool transposed) const;
  [[nodiscard]] arma::vec transposed_times(const arma::vec& v) const;

  const UnitProblem* unit_;
  std::shared_ptr<Gram> gram_;
  Terms terms_;
  std::vector<double> ridges_;
  arma::mat lower_;            ///< L, in the corner of a larger matrix.
  arma::vec forward_rhs_;      ///< L⁻¹h.
  arma::vec condition_probe_;  ///< L⁻¹ times a fixed irregular vector; it is large where L⁻¹ is.
  double worst_condition_ = 0;  ///< The worst condition at which a column was orthogonalized.
};

}  // namespace basisfit
