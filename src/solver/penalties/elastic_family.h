#pragma once

#include <memory>

#include "solver/active_set/shrinkage.h"
#include "solver/penalty.h"

namespace basisfit {

/// The mathematics that least squares, ridge, the lasso and the elastic net share:
/// P = l1·Σ|w| + l2·Σw², with or without w ≥ 0.
class ElasticFamily : public Penalty {
 public:
  explicit ElasticFamily(ElasticMix mix) : mix_(mix) {}

  [[nodiscard]] long double value(const Problem& problem, const arma::vec& weights) const final;
  [[nodiscard]] double optimality(const UnitProblem& unit,
                                  const ProposedSolution& proposed) const final;
  [[nodiscard]] std::optional<ElasticMix> mix() const final { return mix_; }
  [[nodiscard]] std::string caveat() const final { return ""; }
  [[nodiscard]] bool allows_constraints() const final { return true; }
  [[nodiscard]] bool selects_terms() const final { return mix_.l1 > 0; }
  [[nodiscard]] bool acts_on_parts() const final { return false; }
  /// With both parts, `l1_of` makes up what the L1 part then lacks.
  [[nodiscard]] double degree() const final { return mix_.l2 > 0 ? 2 : 1; }

 private:
  [[nodiscard]] std::unique_ptr<Solver> make_solver(const Problem& problem) const final;

  ElasticMix mix_;
};

}  // namespace basisfit
