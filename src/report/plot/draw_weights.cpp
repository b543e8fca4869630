#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <set>
#include "report/plot/draw.h"
#include "report/plot/draw_parts.h"

namespace basisfit {

// Weights as points with bars.
namespace {

double inches_for(const WeightsFigure::Panel& panel) {
  const auto terms = static_cast<double>(panel.terms.levels.size()),
             models = static_cast<double>(panel.models.size());
  return terms == 0 ? 3.6 : 1.2 + terms * std::max(0.24, 0.11 * models);
}

void draw_panel(Canvas& canvas, const WeightsFigure::Panel& panel,
                const std::string& weight_label) {
  const bool is_sideways = !panel.terms.levels.empty();
  Range weights = Range().include(0);
  std::set<double> places;
  for (const Curve& model : panel.models) {
    weights.include(model.values).include(model.lower).include(model.upper);
    places.insert(model.grid.begin(), model.grid.end());
  }
  if (places.empty()) places.insert(0);
  double gap = places.size() > 1 ? HUGE_VAL : 1;
  for (auto place = places.begin(); std::next(place) != places.end(); ++place)
    gap = std::min(gap, *std::next(place) - *place);
  const Range ends{*places.begin() - gap / 2, *places.rbegin() + gap / 2};

  constexpr std::size_t kMostTicks = 14;
  Scale terms =
      is_sideways ? Scale::levels(panel.terms.levels, SIZE_MAX).reverse() : Scale::linear(ends);
  if (!is_sideways && places.size() <= kMostTicks)
    terms.tick_at(std::vector(places.begin(), places.end()));
  Scale scale =
      Scale::linear(weights.padded(0.06)).within(is_sideways ? canvas.options.x : canvas.options.y);
  if (!is_sideways) terms = terms.within(canvas.options.x);
  canvas.axis(is_sideways ? 'y' : 'x', panel.terms.label, terms);
  canvas.axis(is_sideways ? 'x' : 'y', weight_label, is_sideways ? scale.narrow() : scale);

  using Values = std::vector<double>;
  const auto line = [&](const Values& along, const Values& across, const Pen& pen) {
    canvas.line(is_sideways ? across : along, is_sideways ? along : across, pen);
  };
  line({ends.low, ends.high}, {0, 0}, kGuide);
  for (std::size_t k = 0; k < panel.models.size(); ++k) {
    const Curve& model = panel.models[k];
    Values shifted = model.grid, along, across;
    for (std::size_t j = 0; j < shifted.size(); ++j) {
      shifted[j] +=
          0.7 * gap *
          ((static_cast<double>(k) + 0.5) / static_cast<double>(panel.models.size()) - 0.5);
      along.insert(along.end(), {shifted[j], shifted[j], NAN});
      across.insert(across.end(), {model.lower[j], model.upper[j], NAN});
    }
    Pen pen = nth_pen(k);
    line(along, across, pen);
    pen.size = 0.9;
    pen.letter = "ox+@ABC"[k % colour::kCycle.size()];
    canvas.points(is_sideways ? model.values : shifted, is_sideways ? shifted : model.values, pen,
                  model.name);
  }
}

}  // namespace

void draw_on(Canvas& canvas, const WeightsFigure& figure) {
  constexpr double kFoot = 0.15;
  double height = kFoot, top = 1;
  for (const WeightsFigure::Panel& panel : figure.panels) height += inches_for(panel);
  canvas.open(height);
  canvas.command("set key tmargin center horizontal");
  canvas.footnote(figure.footnote);
  for (const WeightsFigure::Panel& panel : figure.panels) {
    const double share = inches_for(panel) / height;
    canvas.command(fmt::format("set size 1,{:#}\nset origin 0,{:#}", share, top -= share));
    draw_panel(canvas, panel, figure.weight_label);
    canvas.end_panel();
    canvas.options = {};  // The other panels have other axes.
  }
}

}  // namespace basisfit
