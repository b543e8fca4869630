#pragma once

#include <optional>
#include <string>
#include <vector>

#include <mutex>
#include "estimate/objective.h"

namespace basisfit {

/// The columns in which a fit is solved: each is a working term or a named one.
///
/// Working terms keep more digits, but a penalty acts on the weights of named ones. So a term stays
/// a working one only if it is free, and so is all that it is made of: (x − c)³ needs x², x and 1.
struct Columns {
  // The columns as sums of the working terms and of the named ones; null if they are those.
  std::shared_ptr<const TermMap> from_working, from_named;
  std::vector<double> error_factors;  ///< As `Basis::error_factors`.
  std::vector<bool> is_working;
  bool centred;  ///< False if the intercept is absent or penalized, and so cannot absorb a shift.
};

/// The terms of a fit and how the objective treats each: what is the same for any set of rows.
/// Terms are numbered from 1, after the intercept's place.
struct Specification {
  /// The arguments must outlive it.
  Specification(const Schema& its_schema, const Basis& its_basis, const Objective& its_objective);

  [[nodiscard]] std::size_t size() const { return basis.size() + 1; }
  /// Starting with the intercept's.
  [[nodiscard]] const std::vector<std::string>& names() const;
  /// With the intercept, if there is one.
  [[nodiscard]] std::vector<std::size_t> all_terms() const;
  /// True if a penalized fit eliminates the term before its solver starts.
  [[nodiscard]] bool is_free(std::size_t term) const;
  /// True if its limits leave it one value, in the working terms too.
  [[nodiscard]] bool is_fixed(std::size_t term) const {
    return !lower.is_empty() && lower[term] == upper[term] && !to_named && is_free(0);
  }

  /// True if a penalty or a limit acts on it.
  [[nodiscard]] bool is_restrained(std::size_t term) const {
    return objective.restrains_weights() && !is_free(term);
  }

  /// The σ that the rows' known errors, their family or the prior fix.
  [[nodiscard]] std::optional<double> known_noise_sd() const {
    if (schema.error_column) return 1;
    if (objective.prior && objective.prior->noise_sd) return objective.prior->noise_sd;
    return objective.has_unit_dispersion ? std::optional(1.0) : std::nullopt;
  }

  const Schema& schema;
  const Basis& basis;
  const Objective& objective;
  Basis named_basis;

  std::vector<bool> penalized, has_prior;  ///< No term has both.
  // Per term; each is empty unless it was asked for.
  arma::vec penalty_factors, lower, upper;
  std::vector<PartPrior> priors;
  bool has_priors;  ///< In those, or in the category that is set demeaned.

  // Both are null if the working terms are the named ones.
  std::shared_ptr<const TermMap> to_named, to_working;
  Columns unpenalized_columns, penalized_columns;

  /// With working terms where `is_free` allows.
  [[nodiscard]] Columns columns(std::vector<bool> is_free, bool centred) const;

 private:
  void require_no_prior(std::size_t term, std::string_view flag) const;
  void set_factors();
  void set_bounds();

  // Most fits of a run with many never need them.
  mutable std::once_flag is_named_;
  mutable std::vector<std::string> names_;
};

}  // namespace basisfit
