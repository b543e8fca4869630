#pragma once

#include <cstddef>
#include <vector>

namespace basisfit {

/// The sizes of errors on rows that the fit had not seen, from which intervals at any level follow.
struct ConformalErrors {
  /// What the width depends on. The lead is the time since the last training row.
  enum class By { nothing, prediction, lead };

  By by = By::nothing;
  /// The typical error is `scales` at these ascending values of that, and linear between them.
  std::vector<double> knots = {0}, scales = {1};
  /// Each error over the typical one, ascending: in one list, or in a list per inner knot.
  std::vector<std::vector<double>> errors = {};
};

/// The half-widths of intervals at one level.
class ConformalWidths {
 public:
  ConformalWidths(const ConformalErrors& errors, double level);

  /// NaN if there are too few errors for the level.
  [[nodiscard]] double at(double prediction, double lead) const;

 private:
  ConformalErrors::By by_;
  std::vector<double> knots_, widths_;
};

/// The fewest errors n for which there is a ⌈(n + 1)·level⌉-th.
std::size_t errors_needed(double level);

/// Linear between the ascending knots, and constant beyond them.
double interpolated(const std::vector<double>& knots, const std::vector<double>& values, double x);

}  // namespace basisfit
