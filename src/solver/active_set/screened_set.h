#pragma once

#include <memory>
#include <optional>

#include "solver/active_set/active_set.h"
#include "solver/active_set/rounded_columns.h"

namespace basisfit {

/// The active-set method along a sequence of penalties. On wide data it works on the terms most
/// likely to enter, and checks all others for several penalties in one pass.
class ScreenedSet {
 public:
  /// By default the size of A decides the precision. Coarse columns become fine if they prove
  /// little.
  explicit ScreenedSet(const UnitProblem& unit, std::optional<Precision> precision = {});

  /// Solves for each of `shrinkages` in turn, and returns the solutions before the first that needs
  /// a term it did not work on. There may be none; but each such call brings more terms in.
  std::vector<Solution> solve_some(const std::vector<Shrinkage>& shrinkages, bool with_hat_trace);
  Solution solve(const Shrinkage& shrinkage);

  /// Aᵀr at the last penalty that was tried; an estimate if terms are screened.
  [[nodiscard]] const arma::vec& rough_correlations() const { return rough_correlations_; }
  /// Works next on the terms that those bring nearest to entering under this penalty.
  void expect(const Shrinkage& shrinkage);

  /// Whether any terms are screened out, so that few penalties should be asked for at once.
  [[nodiscard]] bool screens() const { return shortlist_ < unit_.terms(); }
  [[nodiscard]] const ActiveSet& set() const { return set_; }

 private:
  void add_correlations(std::vector<Solution>& solutions, const arma::mat& residuals,
                        const std::vector<Shrinkage>& shrinkages);
  [[nodiscard]] std::vector<double> rough_violations(const Shrinkage& shrinkage) const;
  void choose_candidates(const std::vector<double>& scores, bool keep_all);

  const UnitProblem& unit_;
  arma::uword shortlist_;                    ///< How many inactive terms to work on.
  std::unique_ptr<RoundedColumns> rounded_;  ///< Null unless it screens.
  ActiveSet set_;
  Terms candidates_;
  arma::vec rough_correlations_;
};

/// The least λ at which the L1 part holds every penalized term at 0, given Aᵀr there.
long double entry_lambda(const UnitProblem& unit, ElasticMix mix, const arma::vec& correlations);

}  // namespace basisfit
