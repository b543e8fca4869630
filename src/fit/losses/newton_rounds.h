#pragma once

#include "fit/losses/minimizer.h"
#include "fit/losses/newton_step.h"
#include "fit/losses/separation.h"

namespace basisfit {

/// For a family: Newton's method, each of whose steps is a round of weighted least squares with
/// the penalty. A step that overshoots is shortened.
///
/// Some terms may tell some rows' outcomes for certain, as a level does that has only zeros. No
/// finite weights are then best, and the steps keep moving those rows alone. They are set aside.
class NewtonRounds : public Minimizer {
 public:
  using Minimizer::Minimizer;

  Minimum at(double lambda) override;
  Fit fit(const Minimum& minimum) override;

 private:
  void start(double lambda);
  /// Of many rows, the fit of a sample. Its rounds cost little, and spare several on all rows.
  std::optional<Model> fit_of_sample(double lambda);
  /// `relaxed` is as for `Estimator::relax_to`.
  Minimum settle(double lambda, const std::vector<std::size_t>& relaxed);
  /// From the next round on, the terms that are 0 in this estimate stay so.
  void hold_zeros(const Estimate& estimate);
  /// Goes to a round's solution, or part of the way, and starts the next round there.
  NewtonStep step_to(const Model& solution);
  /// True if nothing holds back the weights that differ between two rounds.
  [[nodiscard]] bool moves_freely(const Minimum& before, const Minimum& after, double noise) const;
  [[nodiscard]] std::vector<std::size_t> moving_terms(const Model& before,
                                                      const Model& after) const;
  /// Starts again without the rows that run off between two rounds. Returns false, and changes
  /// nothing, if the other rows determine all weights: the first are then only far out.
  bool set_aside(const Model& before, const Minimum& after);
  /// Grows with the number of weights that the rows of this round leave undetermined.
  double undetermined(double lambda);

  std::optional<Model> at_;  ///< Where the working rows were taken, unless that was at the targets.
  bool has_started_ = false;
  bool has_searched_ = false;  ///< The latest round has searched for the priors' scales.
  std::vector<Separation> separations_;
  std::optional<Scaling> held_;          ///< With a penalty that holds some terms at 0.
  std::vector<std::uint64_t> far_rows_;  ///< The last that seemed to run off, and did not.
};

/// An η, less the offset, that gives about the mean target. A constant target is an error.
double constant_start(const LossProblem& problem);

}  // namespace basisfit
