#pragma once

#include <span>
#include <string_view>

namespace basisfit {

/// What a fit minimizes in each row: ρ(u), where u is the residual over a robust scale.
/// With ψ = ρ′, least squares with the row weights ψ(u)/u has the same gradient.
struct Loss {
  std::string_view name;
  double (*weight)(double u) = nullptr;     ///< ψ(u)/u. Null if that is always 1.
  double (*curvature)(double u) = nullptr;  ///< ψ′(u)

  [[nodiscard]] bool reweighs() const { return weight != nullptr; }
};

extern const Loss kHuberLoss;

/// The default comes first.
std::span<const Loss* const> losses();

}  // namespace basisfit
