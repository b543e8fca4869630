// The figures of `path`: along λ, and along a parameter of the basis.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/plot/draw.h"
#include "report/plot/gnuplot.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kLongestName = 24;
constexpr std::size_t kKeyColumns = 22;
constexpr std::size_t kMostDots = 25;

/// The places of a figure's values along the x axis, from the smallest to the largest.
class Abscissa {
 public:
  Abscissa(std::span<const double> values, const Scale& scale) : order_(values.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t i) { return values[i]; });
    positions_ = scale.positions(sorted(values));
  }

  [[nodiscard]] const std::vector<double>& positions() const { return positions_; }
  [[nodiscard]] std::vector<double> sorted(std::span<const double> values) const {
    std::vector<double> result;
    for (const std::size_t i : order_) result.push_back(values[i]);
    return result;
  }

 private:
  std::vector<std::size_t> order_;
  std::vector<double> positions_;
};

/// A line, with a dot at each value if there are few.
void draw_curve(Canvas& canvas, const Abscissa& x, std::span<const double> y, Pen pen,
                std::string_view name = {}) {
  canvas.line(x.positions(), x.sorted(y), pen, name);
  pen.size = 0.5;
  if (y.size() <= kMostDots) canvas.points(x.positions(), x.sorted(y), pen);
}

void draw_choices(Canvas& canvas, const std::vector<Mark>& choices, const Scale& x) {
  for (const Mark& choice : choices) {
    canvas.command(fmt::format("set arrow from {0:#}, graph 0 to {0:#}, graph 1 nohead dashtype 3",
                               x.position(choice.at)));
  }
}

/// Above the panel: the names of the choices, in pairs back to back, and over them the title.
void draw_heading(Canvas& canvas, std::string_view title, std::vector<Mark> choices,
                  const Scale& x) {
  std::ranges::stable_sort(choices, {}, [&](const Mark& mark) { return x.share(mark.at); });
  const double first_line = canvas.is_text() ? 2 : 0.8;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const auto& [name, at] = choices[i];
    const std::string label = at >= 100 && at < 1e6 ? fmt::format(" {}: {:.0f} ", name, at)
                                                    : fmt::format(" {}: {:.3g} ", name, at);
    const char* side = i % 2 == 1 ? "left" : (i + 1 < choices.size() ? "right" : "center");
    const std::size_t line = i / 2;
    canvas.command(fmt::format("set label {} at {:#}, graph 1 {} offset 0,{}",
                               gnuplot_string(label), x.position(at), side, first_line + line));
  }
  const std::size_t lines = (choices.size() + 1) / 2;
  const double title_line = first_line + 1.2 * lines;
  canvas.command(
      fmt::format("set label {} at graph 0.5,1 center offset 0,{:.1f}\nset tmargin {:.1f}",
                  gnuplot_string(title), title_line, title_line + (title.empty() ? 0 : 1)));
}

std::vector<double> cv_bound(const ErrorCurves& errors, double sign) {
  std::vector<double> bound = errors.cv_se;
  for (std::size_t i = 0; i < bound.size(); ++i) bound[i] = errors.cv[i] + sign * bound[i];
  return bound;
}

/// Logarithmic if the errors differ widely. A training error on its way to 0 leaves the panel.
Scale error_scale(const ErrorCurves& errors) {
  Range range = Range().include(errors.cv).include(errors.loo).include(errors.test);
  const double floor = range.length() >= 0 ? range.low / 100 : 0;
  const double spread = range.length() >= 0 ? range.high / range.low : 0;
  range.include(errors.training).include(cv_bound(errors, 1));
  if (spread > 10 && floor > 0) {
    return Scale::logarithmic(std::array{std::max(range.low, floor) / 1.3, range.high * 1.3}, 0);
  }
  range = range.include(cv_bound(errors, -1)).padded(0.05);
  return Scale::linear({std::max(0.0, range.low), range.high});
}

void draw_errors(Canvas& canvas, const Abscissa& x, const ErrorCurves& errors,
                 const std::optional<Range>& ends) {
  const Scale y = error_scale(errors).within(ends);
  canvas.axis('y', errors.name, y);
  canvas.command("set key at graph 1,1 left top");
  if (!errors.cv_se.empty()) {
    canvas.error_bars(x.positions(), y.positions(x.sorted(cv_bound(errors, -1))),
                      y.positions(x.sorted(cv_bound(errors, 1))),
                      {.colour = colour::kVermilion,
                       .size = 1,
                       .opacity = errors.cv.size() <= kMostDots ? 1 : 0.5});
  }
  const auto add = [&](const std::vector<double>& curve, const Pen& pen, std::string_view name) {
    if (!curve.empty()) draw_curve(canvas, x, y.positions(curve), pen, name);
  };
  add(errors.training, {.colour = colour::kBlue, .dashes = 2, .letter = '#'}, "training");
  add(errors.cv, {.colour = colour::kVermilion, .size = 2}, "CV ± 1 s.e.");
  add(errors.loo, {.colour = colour::kPurple, .dashes = 4, .letter = '$'}, "leave-one-out");
  add(errors.test, {.colour = colour::kGreen, .letter = '%'}, "test");
}

/// The weights that are ever nonzero, the largest first.
std::vector<const Series*> by_size(const std::vector<Series>& weights) {
  std::vector<std::pair<double, const Series*>> sized;
  for (const Series& series : weights) {
    const Range range = Range().include(series.values);
    const double size = std::max(-range.low, range.high);
    if (size > 0) sized.emplace_back(-size, &series);
  }
  std::ranges::sort(sized);
  std::vector<const Series*> ranked;
  ranked.reserve(sized.size());
  for (const auto& entry : sized) ranked.push_back(entry.second);
  return ranked;
}

/// Moves ascending `heights` within 0…1 until they are `gap` apart, up and down alike.
std::vector<double> spread_out(const std::vector<double>& heights, double gap) {
  std::vector<double> up = heights, down = heights;
  for (std::size_t i = 1; i < up.size(); ++i) up[i] = std::max(up[i], up[i - 1] + gap);
  for (std::size_t i = down.size(); i-- > 1;) down[i - 1] = std::min(down[i - 1], down[i] - gap);
  for (std::size_t i = 0; i < up.size(); ++i) {
    up[i] = std::clamp((up[i] + down[i]) / 2, i * gap, 1 - (up.size() - 1 - i) * gap);
  }
  return up;
}

/// Names each line in the right margin, with a leader from its end.
void name_lines(Canvas& canvas, std::span<const Series* const> lines, const Abscissa& x,
                const Scale& y) {
  std::vector<std::pair<double, std::size_t>> ends;
  for (std::size_t j = 0; j < lines.size(); ++j) {
    const double end = x.sorted(lines[j]->values).front();
    if (std::isfinite(end)) ends.emplace_back(y.share(end), j);
  }
  std::ranges::sort(ends);
  std::vector<double> heights;
  heights.reserve(ends.size());
  for (const auto& end : ends) heights.push_back(end.first);
  heights = spread_out(heights, canvas.is_text() ? 0.07 : 0.062);
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const auto [end, j] = ends[i];
    canvas.command(fmt::format("set label {} at graph 1.035,{:.4f}",
                               gnuplot_string(shortened(lines[j]->name, kLongestName)),
                               heights[i]));
    if (canvas.is_text()) continue;
    canvas.command(
        fmt::format("set arrow from graph 1.004,{:.4f} to graph 1.03,{:.4f} nohead linewidth 0.8 "
                    "linecolor rgb \"#{}\"",
                    end, heights[i], nth_pen(j).colour));
  }
}

/// Draws the largest in colour and the others in grey. Returns the width of the longest name.
std::size_t draw_weights(Canvas& canvas, const PathFigure& figure, const Abscissa& x) {
  constexpr std::size_t kMostNamed = 12, kMostDrawn = 500;
  const std::vector<const Series*> ranked = by_size(figure.weights);
  const std::size_t named = ranked.size() <= kMostNamed ? ranked.size() : colour::kCycle.size();
  Range range = Range().include(0);
  for (const Series* series : ranked) range.include(series->values);
  const Scale y = Scale::linear(range.padded(0.04)).within(canvas.options.y);
  canvas.axis('y', figure.weight_label, y);
  if (!canvas.is_text())
    canvas.command("set xzeroaxis linetype 1 linewidth 0.6 linecolor rgb \"#888888\"");
  for (std::size_t j = named; j < std::min(ranked.size(), kMostDrawn); ++j) {
    canvas.line(x.positions(), x.sorted(ranked[j]->values),
                {.colour = colour::kPaleGrey, .size = 0.6, .letter = '.'});
  }
  std::size_t widest = 0;
  for (std::size_t j = named; j-- > 0;) {
    draw_curve(canvas, x, ranked[j]->values, nth_pen(j));
    widest = std::max(widest, display_width(shortened(ranked[j]->name, kLongestName)));
  }
  name_lines(canvas, std::span(ranked).first(named), x, y);
  if (ranked.size() > named) {
    canvas.footnote(
        fmt::format("in grey: {}{} smaller weights",
                    ranked.size() > kMostDrawn ? fmt::format("{} of ", kMostDrawn - named) : "",
                    ranked.size() - named));
  }
  return widest;
}

/// Logarithmic if the values are spaced more like a geometric than an arithmetic series.
Scale sweep_scale(std::vector<double> values) {
  std::ranges::sort(values);
  const Range range = Range().include(values);
  const double mean = std::reduce(values.begin(), values.end()) / values.size();
  const bool geometric =
      range.low > 0 && range.high > 8 * range.low && mean < range.low + 0.4 * range.length();
  Scale scale = geometric ? Scale::logarithmic(values, 0.04) : Scale::linear(range.padded(0.04));
  return values.size() <= 10 ? scale.tick_at(values) : scale;
}

}  // namespace

void draw_on(Canvas& canvas, const PathFigure& figure) {
  const ErrorCurves& errors = figure.errors;
  const bool validated = errors.has_held_out();
  const Scale scale = Scale::logarithmic(figure.lambdas, 0).reverse().within(canvas.options.x);
  const Abscissa x(figure.lambdas, scale);

  canvas.open(validated ? 6.2 : 4.2);
  if (validated) canvas.command("set size 1,0.6\nset origin 0,0.4");
  draw_heading(canvas, figure.title, figure.choices, scale);
  canvas.axis('x', validated ? "" : "λ", scale);
  const std::size_t names = draw_weights(canvas, figure, x) + 6;
  canvas.command(
      fmt::format("set lmargin 12\nset rmargin {}", std::max(names, validated ? kKeyColumns : 0)));
  draw_choices(canvas, figure.choices, scale);
  canvas.end_panel();
  if (!validated) return;

  canvas.command("unset xzeroaxis\nset tmargin -1\nset size 1,0.4\nset origin 0,0");
  canvas.axis('x', "λ", scale);
  draw_errors(canvas, x, errors, {});
  draw_choices(canvas, figure.choices, scale);
  canvas.end_panel();
}

void draw_on(Canvas& canvas, const SweepFigure& figure) {
  const Scale scale = sweep_scale(figure.values).within(canvas.options.x);
  const Abscissa x(figure.values, scale);
  const bool has_evidence = !figure.log_evidence.empty(),
             has_both = has_evidence && figure.errors.has_held_out();
  canvas.open(has_both ? 6.2 : 4);
  canvas.command(
      fmt::format("set lmargin 12\nset rmargin {}", has_evidence && !has_both ? 5 : kKeyColumns));
  if (has_both) canvas.command("set size 1,0.55\nset origin 0,0.45");
  canvas.axis('x', figure.parameter, scale);
  draw_heading(canvas, "", figure.choices, scale);
  if (has_evidence) {
    canvas.axis(
        'y', "log evidence",
        Scale::linear(Range().include(figure.log_evidence).padded(0.05)).within(canvas.options.y));
    draw_curve(canvas, x, figure.log_evidence, nth_pen(0));
    draw_choices(canvas, figure.choices, scale);
    canvas.end_panel();
    if (!has_both) return;
    canvas.command("set tmargin -1\nset size 1,0.45\nset origin 0,0");
  }
  draw_errors(canvas, x, figure.errors, has_both ? std::nullopt : canvas.options.y);
  draw_choices(canvas, figure.choices, scale);
  canvas.end_panel();
}

}  // namespace basisfit
