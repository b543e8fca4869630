#pragma once

#include <optional>
#include <vector>

namespace basisfit {

enum class Criterion { cv, cv1se, loo, aic, bic, evidence };

/// Which λ are tried, and how they are compared.
struct Search {
  std::vector<double> lambdas;  ///< Empty for the default grid.
  bool knots = false;           ///< The lasso's breakpoints in place of a grid.
  bool cross_validate = false;
  std::optional<Criterion> criterion;
  /// The λ at which a loss weighs the rows for all the others. Unless it is set, the first.
  std::optional<double> pilot = {};

  [[nodiscard]] bool uses_likelihood() const {
    return criterion == Criterion::aic || criterion == Criterion::bic;
  }
};

}  // namespace basisfit
