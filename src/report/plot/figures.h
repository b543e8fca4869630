#pragma once

#include <string>
#include <vector>

#include "report/plot/scatter.h"

namespace basisfit {

struct Axis {
  std::string label;
  bool dates = false;  ///< Values are days since 1970-01-01.
};

struct Series {
  std::string name;
  std::vector<double> values;  ///< NaN where not defined.
};

/// One input: the points, the curve and its band.
struct CurveFigure {
  Axis x, y;
  Scatter points;
  std::vector<double> grid, curve, lower, upper;  ///< The last two are empty without a band.
  std::string band_name;                          ///< "95% prediction interval"
};

/// Several inputs: observed (y) against predicted (x), and residuals.
struct ResidualFigure {
  std::string target;
  Scatter points;
};

/// Mean squared errors along a path or a sweep. Those that were not asked for are empty.
struct ErrorCurves {
  std::vector<double> training, cv, cv_se, loo, test;
};

struct Mark {
  std::string name;  ///< "cv", "cv1se", "aic"…
  double at = 0;
};

/// Weights against log λ, and the errors if any but the training error is known.
struct PathFigure {
  std::string title;            ///< "lasso"
  std::string weight_label;     ///< "weight", or "standardized weight"
  std::vector<double> lambdas;  ///< In any order; may hold 0 and infinity.
  std::vector<Series> weights;
  ErrorCurves errors;
  std::vector<Mark> choices;
};

/// Error against the degree, count or width.
struct SweepFigure {
  std::string parameter;
  std::vector<double> values;
  ErrorCurves errors;
  std::vector<Mark> choices;
};

struct BasisFigure {
  Axis x;
  std::vector<double> grid;
  std::vector<Series> functions;
};

}  // namespace basisfit
