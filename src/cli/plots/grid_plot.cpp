#include "cli/plots/grid_plot.h"

#include <fmt/format.h>
#include "cli/flags/grid_flags.h"
#include "cli/plots/fit_plot.h"
#include "support/error.h"

namespace basisfit {
namespace {

std::string label_of(const double* point, std::span<const std::size_t> inputs,
                     const Schema& schema) {
  std::string label;
  for (const std::size_t j : inputs) {
    const Input& input = schema.inputs[j];
    label += label.empty() ? "" : ", ";
    label += input.is_category() ? input.levels[static_cast<std::size_t>(point[j])]
                                 : fmt::format("{} {:.6g}", input.name, point[j]);
  }
  return shortened(label, 30);
}

}  // namespace

void plot_grid(Plot& plot, const Arguments& arguments, const Predictors& predictors,
               std::span<const RowStatistics> draws) {
  constexpr std::size_t kMostGridCurves = 14, kMostPointsDrawn = 100'000;
  const FitNames& names = predictors.models().names;
  PanelsFigure figure;
  for (std::size_t fit = 0; fit < names.size() && figure.panels.size() < kMostFitPanels; ++fit) {
    if (predictors[fit] == nullptr) continue;
    const Schema& schema = predictors[fit]->model().schema;
    const InputGrid grid(arguments, predictors[fit]->model());
    const std::vector<std::size_t> inputs = grid.inputs();
    if (grid.size() > kMostPointsDrawn || grid.size() > kMostGridCurves * grid.run()) {
      throw UsageError("--plot draws a grid of at most 14 curves and 100,000 points",
                       "give the input with the most values to the first --grid");
    }
    const Points points = grid.points(0, grid.size());
    const std::vector<Prediction> predictions = predictors[fit]->predict(points);
    Panel& panel = figure.panels.emplace_back(
        Panel{names.name(fit), axis_of(schema.inputs[inputs.front()]), target_axis(schema)});
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (k % grid.run() == 0)
        panel.curves.push_back({label_of(points[k], std::span(inputs).subspan(1), schema), {}});
      Curve& curve = panel.curves.back();
      curve.grid.push_back(points[k][inputs.front()]);
      curve.values.push_back(predictions[k].value);
      curve.lower.push_back(predictions[k].lower);
      curve.upper.push_back(predictions[k].upper);
    }
    for (std::size_t first = 0; !draws.empty() && first < grid.size(); first += grid.run())
      add_draws(panel.curves, draws[fit], predictors[fit]->model(), grid.points(first, grid.run()),
                inputs.front());
  }
  plot.draw(figure);
}

void plot_basis(Plot& plot, const Schema& schema, const Basis& basis) {
  const Input& input = schema.inputs.front();
  const Range across = plot.options().x.value_or(Range{input.extent.low, input.extent.high});
  BasisFigure figure{axis_of(input), evenly_spaced(across.low, across.high, kCurvePoints), {}};
  const arma::mat terms = Points(schema, 0, figure.grid).terms(basis).full();
  for (const std::string& name : basis.names(schema)) {
    const arma::uword column = figure.functions.size() + 1;
    figure.functions.push_back({name, {terms.begin_col(column), terms.end_col(column)}});
  }
  plot.draw(figure);
}

}  // namespace basisfit
