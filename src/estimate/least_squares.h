#pragma once

#include <optional>

#include "dataset/dataset.h"
#include "estimate/coordinates.h"
#include "estimate/estimate.h"
#include "summary/elimination.h"

namespace basisfit {

/// Minimizes the RSS of a factor, which may hold priors as rows. A term that the earlier ones
/// determine gets weight 0.
class LeastSquares {
 public:
  LeastSquares(const Specification& spec, std::shared_ptr<const Factor> factor, Eliminated terms);

  /// The fit of the terms that this one keeps, with noise in the factor.
  [[nodiscard]] LeastSquares with_noise(double size, std::uint64_t seed) const;

  /// True if the factor alone may leave fewer than 9 digits in the weights or the RSS.
  [[nodiscard]] bool needs_refining() const;
  /// Corrects the weights against the rows themselves: u += R⁻¹R⁻ᵀZᵀ(y − Zu), in 32 digits.
  void refine(const Dataset& rows);

  [[nodiscard]] Estimate estimate(Outputs outputs) const;
  /// The columns of R⁻¹.
  [[nodiscard]] Axes axes() const;

  [[nodiscard]] const Coordinates& coordinates() const { return coordinates_; }
  [[nodiscard]] const Elimination& elimination() const { return elimination_; }

 private:
  [[nodiscard]] double optimality() const;
  [[nodiscard]] double target_length() const;

  const Specification& spec_;
  std::shared_ptr<const Factor> working_factor_;
  Coordinates coordinates_;
  Elimination elimination_;
  arma::vec projection_;
  std::vector<Quad> u_;
  Wide rss_ = 0;
  double optimality_ = 0;
};

}  // namespace basisfit
