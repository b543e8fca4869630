#pragma once

#include <map>
#include <mutex>
#include "inference/residuals.h"

namespace basisfit {

/// What a step from one model to another does to a family's training rows, whose η it moves by Δ.
struct NewtonStep {
  double foreseen = 0;  ///< Σ v·W·Δ², the second-order term of the deviance as the round had it.
  double remainder = 0;  ///< What that term really was.
  double longest = 0;    ///< The largest |Δ|.
  double change = 0;     ///< The same, relative to η where that is above 1.
  /// Of the rows whose target is at an end of its range, the furthest move towards that end; and
  /// the furthest of all other moves.
  double outward = 0, other = 0;

  void operator+=(const NewtonStep& more);
};

/// Measures that, in a pass that is made for the working rows at the step's end.
class StepMeter {
 public:
  /// `to` must outlive it.
  StepMeter(const Model& from, const Model& to);

  /// It must outlive them.
  [[nodiscard]] Dataset working_rows(const Dataset& rows);
  /// Of the latest pass over those.
  [[nodiscard]] NewtonStep measured() const;
  /// Takes a pass. The numbers of the rows that move towards their end by more than `least`.
  [[nodiscard]] std::vector<std::uint64_t> rows_moving_outward(const Dataset& rows,
                                                               double least) const;
  /// As weights on the z of `to`.
  [[nodiscard]] const arma::vec& direction() const { return direction_; }

 private:
  WorkingRows add(NewtonStep& step, const DesignBlock& block) const;

  const Model& to_;
  Anchoring anchored_;
  arma::vec direction_;
  std::mutex mutex_;
  std::map<std::uint64_t, NewtonStep> by_block_;  ///< By their first rows, to be added in order.
};

}  // namespace basisfit
