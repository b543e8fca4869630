#pragma once

#include <span>
#include <string_view>

namespace basisfit {

/// One row, as the last round has fitted it.
struct FittedRow {
  double target, prediction;
  double residual;  ///< Their difference, with more digits than subtracting would leave.
  double sd;        ///< A robust estimate of the noise, for a row of its weight.
};

/// What the next round makes of that row. Both factors multiply the row's own weight.
struct WorkingRow {
  /// Least squares with this weight and target has the gradient that the loss has at the
  /// prediction.
  double weight, target;
  double curvature;  ///< The second derivative of half the loss, in the prediction.
};

/// What a fit minimizes in each row.
struct Loss {
  std::string_view name;
  WorkingRow (*working_row)(const FittedRow&) = nullptr;  ///< Null if that is the row itself.

  [[nodiscard]] bool reweighs() const { return working_row != nullptr; }
};

/// The default comes first.
std::span<const Loss* const> losses();

}  // namespace basisfit
