#include "report/plot/draw_parts.h"

#include <algorithm>
#include <array>
#include <cmath>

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

Curve known_curve(Canvas& canvas, const Axis& axis, Range across) {
  constexpr int kSteps = 400;
  Curve curve{shortened(canvas.options.known_name, 24), {}};
  if (!canvas.options.known_curve || !axis.is_input || !axis.levels.empty()) return curve;
  canvas.has_known_curve = true;
  across = canvas.options.x.value_or(across);
  for (int k = 0; k <= kSteps; ++k)
    curve.values.push_back(canvas.options.known_curve(
        curve.grid.emplace_back(std::lerp(across.low, across.high, 1.0 * k / kSteps))));
  return curve;
}

void draw_background(Canvas& canvas, const Curve& known, std::span<const Curve> curves,
                     const Scale& x, const Scale& y) {
  const double opacity = std::ranges::count_if(curves, &Curve::is_faint) > 10 ? 0.5 : 1;
  for (const Curve& curve : curves) {
    if (curve.is_faint)
      draw_fitted(canvas, curve, false, x, y,
                  {.colour = colour::kPurple, .size = 0.7, .opacity = opacity, .letter = '.'});
  }
  draw_fitted(canvas, known, false, x, y, {.colour = colour::kGreen, .dashes = 2, .letter = '%'});
}

}  // namespace basisfit
