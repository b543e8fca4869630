#include "report/plot/draw_parts.h"

#include <algorithm>
#include <array>

namespace basisfit {

Scale scale_of(const Axis& axis, Range range, double share) {
  if (!axis.levels.empty()) {
    std::vector<std::string> names;
    names.reserve(axis.levels.size());
    for (const std::string& level : axis.levels) names.push_back(shortened(level, 16));
    return Scale::levels(names);
  }
  if (axis.logarithmic && range.low > 0 && range.low < range.high)
    return Scale::logarithmic(std::array{range.low, range.high}, share);
  return axis.dates ? Scale::dates(range.padded(share)) : Scale::linear(range.padded(share));
}

void draw_fitted(Canvas& canvas, const Curve& curve, bool by_level, const Scale& x, const Scale& y,
                 Pen pen, std::string_view band_name) {
  // A band that leaves the panel is cut at its frame, and the curve far beyond it.
  const auto within = [&](const std::vector<double>& values, double margin) {
    const Range range = y.range().padded(margin);
    std::vector<double> positions = y.positions(values);
    for (double& position : positions) position = std::clamp(position, range.low, range.high);
    return positions;
  };
  const std::vector<double> grid = x.positions(curve.grid);
  if (by_level) {
    if (!curve.lower.empty())
      canvas.error_bars(grid, within(curve.lower, 0), within(curve.upper, 0), pen);
    pen.size = 1;
    return canvas.points(grid, y.positions(curve.values), pen, curve.name);
  }
  canvas.line(grid, within(curve.values, 100), pen, curve.name);
  if (curve.lower.empty()) return;
  canvas.band(grid, within(curve.lower, 0), within(curve.upper, 0),
              {.colour = pen.colour, .opacity = 0.16}, band_name);
}

}  // namespace basisfit
