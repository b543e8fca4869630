// Several small pictures on one page.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <utility>
#include "report/plot/draw.h"
#include "report/plot/draw_parts.h"
#include "report/plot/gnuplot.h"

namespace basisfit {
namespace {

constexpr double kPanelHeight = 2.35;

Range heights_of(const Panel& panel) {
  Range range, curves, bands, widths;
  for (const Scatter::Point& point : panel.points) range.include(point.y);
  for (const Curve& curve : panel.curves) {
    (curve.is_faint ? bands : curves).include(curve.values);
    bands.include(curve.lower).include(curve.upper);
    for (std::size_t k = 0; k < curve.lower.size(); ++k)
      widths.include(curve.upper[k] - curve.lower[k]);
  }
  if (panel.starts_at_zero) range.include(0);
  // What swings or flares where there are few rows is cut off, rather than flattening the rest.
  const auto include = [&](Range more, Range most) {
    if (more.length() >= 0)
      range.include(std::max(more.low, most.low)).include(std::min(more.high, most.high));
  };
  include(curves, panel.x.is_input && panel.points.size() > 1 && !panel.are_points_few
                      ? range.padded(0.6)
                      : curves);
  const double narrowest = std::isfinite(widths.low) ? widths.low : 0;
  include(bands, range.padded(0.4).include(range.low - narrowest).include(range.high + narrowest));
  return range;
}

/// Blue below 0 and red above.
void draw_map(Canvas& canvas, const Panel& panel) {
  const Map& map = panel.map.value();
  const Scale x = scale_of(panel.x, Range().include(map.x), 0).narrow().within(canvas.options.x),
              y = scale_of(panel.y, Range().include(map.y), 0).narrow().within(canvas.options.y);
  canvas.axis('x', panel.x.label, x);
  canvas.axis('y', panel.y.label, y);
  const Range range = Range().include(map.values).padded(0);
  const double largest = std::max(-range.low, range.high);
  canvas.command(
      fmt::format("set palette defined (-1 \"#2166AC\", 0 \"#F7F7F7\", 1 \"#B2182B\")\nset cbrange "
                  "[{:#}:{:#}]\nset format cb \"%g\"",
                  -largest, largest));
  std::vector<double> xs, ys;
  for (const double height : map.y) {
    for (const double across : map.x) {
      xs.push_back(x.position(across));
      ys.push_back(y.position(height));
    }
  }
  if (!canvas.is_text())
    return canvas.cells(xs, ys, map.values, xs[1] - xs[0], ys[map.x.size()] - ys[0]);
  for (const double sign : {-1, 1}) {
    std::vector<double> own = ys;
    for (std::size_t k = 0; k < own.size(); ++k)
      own[k] = sign * map.values[k] > largest / 4 ? own[k] : NAN;
    canvas.points(xs, own, {.letter = sign < 0 ? '-' : '+'});
  }
}

void draw_curves(Canvas& canvas, const Panel& panel, Range heights, bool is_wide) {
  Range across;
  std::vector<double> xs, ys;
  for (const Scatter::Point& point : panel.points) {
    xs.push_back(point.x);
    ys.push_back(point.y);
  }
  for (const Curve& curve : panel.curves) across.include(curve.grid);
  const Curve known = known_curve(canvas, panel.x, across.include(xs));
  Scale x = scale_of(panel.x, across, 0.02).within(canvas.options.x);
  if (!is_wide) x.narrow();
  const Scale y =
      scale_of(panel.y, heights.include(known.values), 0.05).narrow().within(canvas.options.y);
  draw_background(canvas, known, panel.curves, x, y);
  canvas.axis('x', panel.x.label, x);
  canvas.axis('y', panel.y.label, y);
  if (panel.joins_points)
    canvas.line(x.positions(xs), y.positions(ys),
                {.colour = colour::kGrey, .size = 0.8, .letter = '.'});
  if (!panel.are_points_few)
    canvas.points(x.positions(xs), y.positions(ys),
                  {.colour = colour::kGrey,
                   .size = xs.size() > 40 ? 0.35 : 0.7,
                   .opacity = xs.size() > 40 ? 0.7 : 1,
                   .letter = 'o'});
  for (std::size_t k = 0; panel.are_points_few && k < panel.curves.size(); ++k) {
    std::vector<double> own = ys;
    for (std::size_t i = 0; i < own.size(); ++i) own[i] = panel.points[i].group == k ? own[i] : NAN;
    canvas.points(x.positions(xs), y.positions(own),
                  {.colour = nth_pen(k).colour, .size = 0.8, .letter = 'o'});
  }
  for (std::size_t k = 0; k < panel.curves.size() && !panel.curves[k].is_faint; ++k) {
    const bool by_level = !panel.x.levels.empty();
    Curve curve = panel.curves[k];
    // Side by side, so that their bars do not hide each other.
    for (double& place : curve.grid)
      place +=
          by_level
              ? 0.3 * ((static_cast<double>(k) + 0.5) / static_cast<double>(panel.curves.size()) -
                       0.5)
              : 0;
    draw_fitted(canvas, curve, by_level, x, y, nth_pen(k));
  }
}

}  // namespace

void draw_on(Canvas& canvas, const PanelsFigure& figure) {
  const std::size_t count = figure.panels.size();
  const std::size_t columns = count == 1 || figure.is_stacked || canvas.is_text() ? 1 : 2,
                    rows = (count + columns - 1) / columns;
  const double height =
      count == 1 ? 4 : kPanelHeight * static_cast<double>(rows) * (canvas.is_text() ? 1.3 : 1);
  // A key would cover the curves of a small panel.
  const std::string known = std::exchange(canvas.options.known_name, "");
  const std::string footnote =
      figure.footnote + (known.empty() ? "" : " Dashed: " + shortened(known, 40));
  const double foot = footnote.empty() ? 0 : 0.15;
  Range shared;
  for (const Panel& panel : figure.panels) {
    const Range own = heights_of(panel);
    shared.include(own.low).include(own.high);
  }
  canvas.open(height + foot);
  canvas.command(canvas.is_text() ? "set key top left"
                                  : "set key top left font \",7\" samplen 1 maxrows 4\nset tics "
                                    "font \",8\"\nset ylabel offset 1,0");
  if (figure.is_stacked && !canvas.is_text())
    canvas.command("set key at graph 1,1 right bottom maxrows 1");
  for (std::size_t k = 0; k < count; ++k) {
    const Panel& panel = figure.panels[k];
    const double share = height / (height + foot) / static_cast<double>(rows);
    const std::size_t row = k / columns;
    canvas.command(
        fmt::format("set size {:#},{:#}\nset origin {:#},{:#}\nset title {} offset 0,-0.7",
                    1 / static_cast<double>(columns), share,
                    static_cast<double>(k % columns) / static_cast<double>(columns),
                    1 - share * static_cast<double>(row + 1),
                    gnuplot_string(shortened(panel.title, count == 1 ? 70 : 40))));
    canvas.command(panel.map ? "set lmargin 7\nset rmargin 9" : "set lmargin 10\nset rmargin 2");
    if (k == 0 && !footnote.empty()) canvas.footnote(footnote);
    if (panel.map) {
      draw_map(canvas, panel);
    } else {
      // A curve that the shared axis would flatten gets its own.
      const Range own = heights_of(panel);
      const bool is_flattened =
          own.length() < shared.length() / 12 && own.length() > shared.length() / 1000;
      draw_curves(canvas, panel, figure.shares_y && !is_flattened ? shared : own, columns == 1);
    }
    canvas.end_panel();
  }
}

}  // namespace basisfit
