#pragma once

#include <optional>
#include <string>
#include <vector>

#include "basis/basis.h"

namespace basisfit {

enum class Intercept { free, penalized, none };

/// The variance of a fitted value is σ²·(Σₖ gₖ² + ‖prior ∘ z̃ − Σₖ gₖ·overlapₖ‖²), where
/// gₖ = directionsₖ·z, z = (1, working terms − anchor), and z̃ is z in the named terms.
/// The second part is the prior's variance in the directions that the data do not reach.
struct Uncertainty {
  double sigma = 0;
  std::optional<double> freedom;  ///< Of Student's t; without it, quantiles are normal.
  std::vector<std::vector<double>> directions;  ///< Each may leave out trailing zeros.
  std::vector<double> prior;                    ///< Empty if the data reach every direction.
  std::vector<std::vector<double>> overlap;
};

/// A relation weights·z = 0 that held in every training row, where z is as above. The fit gave a
/// term weight 0 because of it, which predicts only rows that keep to it.
struct Dependence {
  std::size_t term;             ///< That term, or the first of several.
  std::vector<double> weights;  ///< May leave out trailing zeros.
  double tolerance;
};

/// A fitted model. Lists over terms start with the intercept's place, even if there is none.
struct Model {
  Schema schema;
  Basis basis;
  Intercept intercept = Intercept::free;

  /// The weights of the named terms, as they are printed.
  std::vector<double> weights;

  /// What predictions are made from, which keeps the digits that those weights may not:
  /// ŷ = anchor_y + u₀ + Σ uⱼ·(working termⱼ − anchorⱼ). The anchor ends with the target's.
  std::vector<double> working_weights;
  std::vector<double> anchor;

  std::optional<Uncertainty> uncertainty;  ///< For least squares and the Gaussian prior.
  std::vector<Dependence> dependences = {};
};

}  // namespace basisfit
