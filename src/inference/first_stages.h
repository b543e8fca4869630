#pragma once

#include "estimate/estimator.h"
#include "inference/sandwich/sandwich.h"

namespace basisfit {

/// Regresses the endogenous terms, and the target, on the instruments and the other terms.
class FirstStages {
 public:
  /// Takes a pass. `plain` is least squares on the same rows. The arguments must outlive it.
  FirstStages(const Dataset& rows, const BasisRequest& request, Estimator& plain);

  /// Its least squares are the two-stage ones: the terms are what the instruments explain of them,
  /// and the residual is that of the terms themselves.
  Estimator& second_stage() { return *second_stage_; }

  /// For the sandwich of a model of that stage. This must outlive the result.
  [[nodiscard]] FirstStageResiduals residuals(const Model& model) const;

  /// Adds the strength of the instruments and Sargan's test to the statistics, and to the model
  /// what its tests need if they are weak. `kind` is that of the model's own errors.
  void assess(Model& model, Statistics& statistics, const Dataset& counted,
              const std::optional<SandwichRequest>& kind);

 private:
  void find_second_stage(Estimator& plain, const arma::mat& reflected);
  /// Of the instruments' weights, in the regression of `target`·y − Σ `shares`ⱼ·(endogenous term
  /// j).
  [[nodiscard]] std::pair<arma::mat, std::optional<double>> covariance(
      double target, const arma::vec& shares, const Statistics& statistics, const Dataset& counted,
      const std::optional<SandwichRequest>& kind);
  [[nodiscard]] arma::uvec endogenous_in(const Basis& basis) const;
  [[nodiscard]] double least_conditional_f(double freedom) const;

  const BasisRequest& request_;
  Basis joint_;  ///< The model's terms, and then the instruments.
  Objective objective_;
  std::optional<Specification> spec_;
  std::optional<Estimator> on_instruments_, second_stage_;
  arma::uvec endogenous_;
  /// The endogenous terms and the target, in the directions that only the instruments reach, and in
  /// those that nothing reaches.
  arma::mat explained_, left_;
  arma::vec weights_;  ///< The endogenous terms' working weights.
  Model of_target_;    ///< On the whole joint basis.
  arma::mat
      of_terms_;  ///< A row of weights on that for each endogenous term, which give its residual.
  arma::uvec instruments_;  ///< Their terms in that basis, unless the others determine them.
};

}  // namespace basisfit
