#pragma once

#include <string>

#include "report/figures.h"

namespace basisfit {

/// Where a figure goes: .svg, .png, .pdf, a .gp script, or "-" for text on standard error.
class Plot {
 public:
  /// Fails at once on another extension (a usage error), or if gnuplot is needed and missing.
  explicit Plot(const std::string& path);

  void draw(const CurveFigure& figure);
  void draw(const ResidualFigure& figure);
  void draw(const PathFigure& figure);
  void draw(const SweepFigure& figure);
  void draw(const BasisFigure& figure);

  /// Puts the drawn file in its place.
  void commit();
};

}  // namespace basisfit
