#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/plot/scatter.h"

namespace basisfit {

struct Axis {
  std::string label;
  bool dates = false;  ///< Values are days since 1970-01-01.
  bool logarithmic = false;
  std::vector<std::string> levels = {};  ///< What the values 0, 1, 2… stand for, in a category.
  bool is_input = false;
};

struct Series {
  std::string name;
  std::vector<double> values;  ///< NaN where not defined.
};

/// A name beside a point.
struct Label {
  std::string text;
  Scatter::Point point;
};

/// Fitted values along a grid. The bounds are empty without a band.
struct Curve {
  std::string name;
  std::vector<double> grid, values = {}, lower = {}, upper = {};
  bool is_faint = false;  ///< One of many. Those come last, and lie behind the others.
};

/// One input: the points with a curve, or with one per level of a category; and the residuals.
struct CurveFigure {
  Axis x, y;
  Scatter points;
  std::vector<Curve> curves;
  std::string band_name;  ///< "95% prediction interval"

  std::vector<Label> labels;
};

/// Several inputs: observed (y) against predicted (x), and residuals.
struct ResidualFigure {
  Axis target;
  Scatter points;
  std::vector<Label> labels = {};
};

/// Errors along a path or a sweep. Those that were not asked for are empty.
struct ErrorCurves {
  std::vector<double> training, cv, cv_se, loo, test;
  std::string name = "RMS error";

  [[nodiscard]] bool has_held_out() const { return !cv.empty() || !loo.empty() || !test.empty(); }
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
  std::vector<double> log_evidence = {};  ///< Empty without a prior.
};

struct BasisFigure {
  Axis x;
  std::vector<double> grid;
  std::vector<Series> functions;
};

/// Values on a grid of two inputs, with x varying fastest. NaN is left blank.
struct Map {
  std::vector<double> x, y, values;
};

/// One of several small pictures.
struct Panel {
  std::string title;
  Axis x, y;
  std::vector<Curve> curves = {};  ///< Those that have a name are listed in a key.
  std::vector<Scatter::Point> points = {};
  std::optional<Map> map = {};
  bool are_points_few = false;  ///< They are then large, and in their curves' colours.
  bool joins_points = false;    ///< They are a series, in order.
  bool starts_at_zero = false;
};

struct PanelsFigure {
  std::vector<Panel> panels;
  bool shares_y = false;  ///< The curves have one unit, and so one axis.
  std::string footnote = {};
  bool is_stacked = false;  ///< The panels are wide, and lie above each other.
};

/// Weights with their intervals, in a panel above each other for each kind of term.
struct WeightsFigure {
  /// A curve's grid has places on the axis `terms`. If that has levels, they run down the page.
  struct Panel {
    Axis terms;
    std::vector<Curve> models = {};
  };
  std::vector<Panel> panels;
  std::string weight_label, footnote;
};

}  // namespace basisfit
