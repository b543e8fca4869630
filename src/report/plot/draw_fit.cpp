// The figures of `fit` and `design`.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/plot/draw.h"

namespace basisfit {
namespace {

using Points = std::vector<Scatter::Point>;

constexpr std::string_view kKeyAbove = "set key tmargin left horizontal width 1";
constexpr Pen kGuide{.colour = colour::kBlack, .size = 1, .dashes = 2, .letter = '.'};

Scale scale_of(const Axis& axis, Range range) {
  return axis.dates ? Scale::dates(range) : Scale::linear(range);
}

Range range_of(const Points& points, double Scatter::Point::*coordinate) {
  Range range;
  for (const Scatter::Point& point : points) range.include(point.*coordinate);
  return range;
}

bool any_held_out(const Points& points) {
  return std::ranges::any_of(points, &Scatter::Point::held_out);
}

/// The more points, the smaller and fainter, so that their density shows.
void draw_points(Canvas& canvas, const Points& points, const Scale& x_scale, const Scale& y_scale) {
  const double crowding = std::clamp(std::log10(std::ssize(points) / 40.0) / 2, 0.0, 1.0);
  for (const bool held_out : {false, true}) {
    std::vector<double> x, y;
    for (const Scatter::Point& point : points) {
      if (point.held_out != held_out) continue;
      x.push_back(x_scale.position(point.x));
      y.push_back(y_scale.position(point.y));
    }
    const Pen pen{.colour = held_out ? colour::kOrange : colour::kBlue,
                  .size = (held_out ? 1.3 : 1) * (0.7 - 0.38 * crowding),
                  .symbol = held_out ? 9 : 7,
                  .opacity = (held_out ? 1 : 0.85) - 0.45 * crowding,
                  .letter = held_out ? 'x' : 'o'};
    canvas.points(x, y, pen, held_out ? "test" : (any_held_out(points) ? "training" : "data"));
  }
}

void note_thinning(Canvas& canvas, const Scatter& scatter) {
  if (scatter.count() <= Scatter::kSampleSize) return;
  canvas.footnote(fmt::format("a sample of {} rows", fmt::group_digits(scatter.count())));
}

/// A curve that swings far from the data leaves the panel, rather than flattening the data.
Range vertical_range(const CurveFigure& figure, const Points& points) {
  const Range data = range_of(points, &Scatter::Point::y);
  const Range all = Range(data).include(figure.curve).include(figure.lower).include(figure.upper);
  if (points.empty()) return all.padded(0.04);
  const Range most = data.padded(0.6);
  return Range{std::max(all.low, most.low), std::min(all.high, most.high)}.padded(0.04);
}

std::vector<double> clamped(std::vector<double> values, Range range) {
  for (double& value : values) value = std::clamp(value, range.low, range.high);
  return values;
}

}  // namespace

void draw_on(Canvas& canvas, const CurveFigure& figure) {
  const Points points = figure.points.thinned();
  const Range heights = vertical_range(figure, points);
  const Scale x =
      scale_of(figure.x, range_of(points, &Scatter::Point::x).include(figure.grid).padded(0.02));
  const Scale y = scale_of(figure.y, heights);
  const std::vector<double> grid = x.positions(figure.grid);

  canvas.open(4.2);
  canvas.command(kKeyAbove);
  canvas.command("set rmargin 5");
  canvas.axis('x', figure.x.label, x);
  canvas.axis('y', figure.y.label, y);
  note_thinning(canvas, figure.points);
  draw_points(canvas, points, x, y);
  canvas.line(grid, y.positions(clamped(figure.curve, heights.padded(100))),
              {.colour = colour::kVermilion, .size = 2}, "fit");
  if (!figure.lower.empty()) {
    canvas.band(grid, y.positions(clamped(figure.lower, heights)),
                y.positions(clamped(figure.upper, heights)),
                {.colour = colour::kVermilion, .opacity = 0.16}, figure.band_name);
  }
  canvas.end_panel();
}

void draw_on(Canvas& canvas, const ResidualFigure& figure) {
  const Points points = figure.points.thinned();
  Points residuals = points;
  for (Scatter::Point& point : residuals) point.y -= point.x;
  const Range predicted = range_of(points, &Scatter::Point::x).padded(0.04);
  const Range observed = range_of(points, &Scatter::Point::y).padded(0.04);
  const Range errors = range_of(residuals, &Scatter::Point::y);
  const double largest = std::max(-errors.low, errors.high);
  const Scale x = Scale::linear(predicted);
  const std::array across{predicted.low, predicted.high};
  const std::string target = shortened(figure.target, 24);

  canvas.open(6);
  canvas.command("set lmargin 12\nset rmargin 5\nset size 1,0.58\nset origin 0,0.42");
  canvas.command(any_held_out(points) ? kKeyAbove : "unset key");
  canvas.axis('x', "", x);
  canvas.axis('y', "observed " + target, Scale::linear(observed));
  draw_points(canvas, points, x, x);
  canvas.line(across, across, kGuide);
  canvas.end_panel();

  canvas.command("unset key\nset size 1,0.42\nset origin 0,0");
  canvas.axis('x', "predicted " + target, x);
  canvas.axis('y', "residual", Scale::linear(Range{-largest, largest}.padded(0.04)));
  note_thinning(canvas, figure.points);
  draw_points(canvas, residuals, x, x);
  canvas.line(across, std::array{0.0, 0.0}, kGuide);
  canvas.end_panel();
}

void draw_on(Canvas& canvas, const BasisFigure& figure) {
  constexpr std::size_t kMostNamed = 2 * colour::kCycle.size(), kMostDrawn = 200;
  const std::size_t count = figure.functions.size();
  const std::size_t stride = count / (kMostDrawn + 1) + 1;
  const bool named = count <= kMostNamed;
  Range heights;
  for (const Series& function : figure.functions) heights.include(function.values);
  const Scale x = scale_of(figure.x, Range().include(figure.grid));

  canvas.open(3.8);
  canvas.command(named ? "set key rmargin top vertical" : "set rmargin 5");
  canvas.axis('x', figure.x.label, x);
  canvas.axis('y', "basis function", Scale::linear(heights.padded(0.03)));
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
