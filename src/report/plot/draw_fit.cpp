// The figures of `fit` and `design`.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "report/plot/draw.h"
#include "report/plot/draw_parts.h"
#include "report/plot/gnuplot.h"

namespace basisfit {
namespace {

using Dots = std::vector<Scatter::Point>;
using Coordinate = double Scatter::Point::*;

constexpr std::string_view kKeyAbove = "set key tmargin left horizontal width 1";

Range range_of(const Dots& points, Coordinate coordinate) {
  Range range;
  for (const Scatter::Point& point : points) range.include(point.*coordinate);
  return range;
}

bool any_held_out(const Dots& points) {
  return std::ranges::any_of(points, &Scatter::Point::held_out);
}

/// The points of a figure, which each of its panels draws at other heights.
struct Cloud {
  Dots points;
  const Scatter& all;
  const std::vector<Label>& labels;
  Scale x;
  std::size_t groups = 1;

  /// The more points, the smaller and fainter, so that their density shows.
  void draw(Canvas& canvas, Coordinate height, const Scale& y) const {
    const double crowding = std::clamp(std::log10(std::ssize(points) / 40.0) / 2, 0.0, 1.0);
    for (std::size_t layer = 0; layer < 2 * groups; ++layer) {
      const bool held_out = layer >= groups;
      std::vector<double> xs, ys, low, high;
      for (const Scatter::Point& point : points) {
        if (point.held_out != held_out || point.group != layer % groups) continue;
        xs.push_back(x.position(point.x));
        ys.push_back(y.position(point.*height));
        low.push_back(y.position(point.*height - point.error));
        high.push_back(y.position(point.*height + point.error));
      }
      const Pen pen{.colour = groups > 1 ? nth_pen(layer % groups).colour
                                         : (held_out ? colour::kOrange : colour::kBlue),
                    .size = (held_out ? 1.3 : 1) * (0.7 - 0.38 * crowding),
                    .symbol = held_out ? 9 : 7,
                    .opacity = (held_out ? 1 : 0.85) - 0.45 * crowding,
                    .letter = held_out ? 'x' : 'o'};
      if (!canvas.is_text())
        canvas.error_bars(xs, low, high,
                          {.colour = pen.colour, .size = 0.8, .opacity = pen.opacity});
      const char* name = held_out ? "test" : (any_held_out(points) ? "training" : "data");
      canvas.points(xs, ys, pen, groups > 1 ? "" : name);
    }
    std::vector<double> xs, ys;
    for (const Scatter::Point& point : points) {
      if (!point.is_turned_down) continue;
      xs.push_back(x.position(point.x));
      ys.push_back(y.position(point.*height));
    }
    canvas.points(xs, ys, {.size = 1.4 - 0.8 * crowding, .symbol = 6, .letter = '@'},
                  "turned down");
    for (const auto& [text, point] : labels) {
      const bool is_left = x.share(point.x) < 0.8;
      canvas.command(fmt::format("set label {} at {:#},{:#} {} offset {},0 front",
                                 gnuplot_string(shortened(text, 20)), x.position(point.x),
                                 y.position(point.*height), is_left ? "left" : "right",
                                 is_left ? 0.7 : -0.7));
    }
  }

  /// False if they are only rounding errors, as where a curve goes through every point.
  [[nodiscard]] bool has_residuals(bool in_logs) const {
    const Range heights = range_of(points, &Scatter::Point::y);
    const double noise =
        in_logs ? 1e-9
                : std::max(1e-9 * heights.length(), 1e-14 * std::max(-heights.low, heights.high));
    return std::ranges::any_of(
        points, [&](const Scatter::Point& point) { return std::abs(point.residual) > noise; });
  }

  /// The lower panel, of this share of the page.
  void draw_residuals(Canvas& canvas, double share, const std::string& x_label,
                      bool in_logs) const {
    Range errors = range_of(points, &Scatter::Point::residual).include(0);
    for (const Scatter::Point& point : points)
      errors.include(std::abs(point.residual) + point.error);
    const double largest = std::max(-errors.low, errors.high);
    const Scale y = Scale::linear(Range{-largest, largest}.padded(0.04));
    canvas.command(fmt::format("unset key\nset size 1,{}\nset origin 0,0", share));
    canvas.axis('x', x_label, x);
    canvas.axis('y', in_logs ? "residual, in logs" : "residual", y);
    if (all.count() > Scatter::kSampleSize) {
      canvas.footnote(fmt::format("a sample of {} rows", fmt::group_digits(all.count())));
    }
    draw(canvas, &Scatter::Point::residual, y);
    canvas.command("set arrow from graph 0, first 0 to graph 1, first 0 nohead dashtype 2");
    canvas.end_panel();
  }
};

/// Starts a page with a panel of this height, and room for the share `below` under it.
void open_above(Canvas& canvas, double height, double below) {
  canvas.open(below > 0 ? height / (1 - below) : height + 0.3);
  canvas.command(fmt::format("set lmargin 12\nset rmargin 5\nset size 1,{:#g}\nset origin 0,{:#g}",
                             1 - below, below));
}

/// A curve that swings far from the data leaves the panel, rather than flattening the data.
Range vertical_range(const CurveFigure& figure, const Dots& points, const Curve& known) {
  Range data = range_of(points, &Scatter::Point::y).include(known.values);
  for (const Scatter::Point& point : points)
    data.include(point.y - point.error).include(point.y + point.error);
  Range all = data;
  for (const Curve& curve : figure.curves)
    all.include(curve.values).include(curve.lower).include(curve.upper);
  if (points.empty()) return all.padded(0);
  const Range most = figure.y.logarithmic ? Range{data.low / 3, data.high * 3} : data.padded(0.6);
  return Range{std::max(all.low, most.low), std::min(all.high, most.high)}.padded(0);
}

/// Spreads the points of each level sideways, the same way every time.
void jitter(Dots& points) {
  for (Scatter::Point& point : points) {
    point.x += 0.5 * (std::fmod(static_cast<double>(point.number) * std::numbers::phi, 1) - 0.5);
  }
}

}  // namespace

void draw_on(Canvas& canvas, const CurveFigure& figure) {
  const bool by_level = !figure.x.levels.empty();
  Dots points = figure.points.thinned();
  if (by_level) jitter(points);

  Range across = range_of(points, &Scatter::Point::x);
  for (const Curve& curve : figure.curves) across.include(curve.grid);
  const Curve known = known_curve(canvas, figure.x, across);
  const Scale y =
      scale_of(figure.y, vertical_range(figure, points, known), 0.04).within(canvas.options.y);
  const std::size_t fitted =
      figure.curves.size() - std::ranges::count_if(figure.curves, &Curve::is_faint);
  const Cloud cloud{std::move(points), figure.points, figure.labels,
                    scale_of(figure.x, across, 0.02).within(canvas.options.x),
                    std::max<std::size_t>(fitted, 1)};
  const double below = cloud.has_residuals(figure.y.logarithmic) ? 0.36 : 0;

  open_above(canvas, 3.7, below);
  canvas.command(kKeyAbove);
  canvas.axis('x', below > 0 ? "" : figure.x.label, cloud.x);
  draw_background(canvas, known, figure.curves, cloud.x, y);
  canvas.axis('y', figure.y.label, y);
  cloud.draw(canvas, &Scatter::Point::y, y);
  for (std::size_t k = 0; k < fitted; ++k) {
    Pen pen = cloud.groups > 1 ? nth_pen(k) : Pen{.colour = colour::kVermilion};
    pen.size = 2;
    draw_fitted(canvas, figure.curves[k], by_level, cloud.x, y, pen,
                k + 1 == fitted ? figure.band_name : "");
  }

  canvas.end_panel();
  if (below > 0) cloud.draw_residuals(canvas, below, figure.x.label, figure.y.logarithmic);
}

void draw_on(Canvas& canvas, const ResidualFigure& figure) {
  const Dots points = figure.points.thinned();
  const Range predicted = range_of(points, &Scatter::Point::x);
  const Cloud cloud{points, figure.points, figure.labels,
                    scale_of(figure.target, predicted, 0.04).within(canvas.options.x)};
  const Scale y =
      scale_of(figure.target, range_of(points, &Scatter::Point::y), 0.04).within(canvas.options.y);
  const std::array ends{predicted.low, predicted.high};
  const std::string target = shortened(figure.target.label, 24);

  const double below = cloud.has_residuals(figure.target.logarithmic) ? 0.42 : 0;
  open_above(canvas, 3.5, below);
  canvas.command(any_held_out(points) ||
                         std::ranges::any_of(points, &Scatter::Point::is_turned_down)
                     ? kKeyAbove
                     : "unset key");
  canvas.axis('x', below > 0 ? "" : "predicted " + target, cloud.x);
  canvas.axis('y', "observed " + target, y);
  cloud.draw(canvas, &Scatter::Point::y, y);
  canvas.line(cloud.x.positions(ends), y.positions(ends), kGuide);
  canvas.end_panel();
  if (below > 0)
    cloud.draw_residuals(canvas, below, "predicted " + target, figure.target.logarithmic);
}

void draw_on(Canvas& canvas, const BasisFigure& figure) {
  constexpr std::size_t kMostNamed = 2 * colour::kCycle.size(), kMostDrawn = 200;
  const std::size_t count = figure.functions.size();
  const std::size_t stride = count / (kMostDrawn + 1) + 1;
  const bool named = count <= kMostNamed;
  Range heights;
  for (const Series& function : figure.functions) heights.include(function.values);
  const Scale x = scale_of(figure.x, Range().include(figure.grid), 0).within(canvas.options.x);

  canvas.open(3.8);
  canvas.command(named ? "set key rmargin top vertical" : "set rmargin 5");
  canvas.axis('x', figure.x.label, x);
  canvas.axis('y', "basis function", Scale::linear(heights.padded(0.03)).within(canvas.options.y));
  if (!named) {
    canvas.footnote(
        fmt::format("{}{} functions", stride > 1 ? fmt::format("1 in {} of ", stride) : "", count));
  }
  for (std::size_t j = 0; j < count; j += stride) {
    Pen pen = nth_pen(j / stride);
    if (!named) pen = {.colour = pen.colour, .size = 0.8, .letter = pen.letter};
    canvas.line(x.positions(figure.grid), figure.functions[j].values, pen,
                named ? shortened(figure.functions[j].name, 22) : "");
  }
  canvas.end_panel();
}

}  // namespace basisfit
