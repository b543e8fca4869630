#include "cli/plots/grid_plot.h"

#include <fmt/format.h>
#include "cli/flags/grid_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/plots/plot_parts.h"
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

/// `predict` gives one fit's values at the points of its grid.
PanelsFigure grid_panels(
    const Arguments& arguments, const ModelSet& models,
    const std::function<std::vector<Prediction>(std::size_t, const Points&)>& predict,
    std::span<const RowStatistics> draws = {}) {
  constexpr std::size_t kMostGridCurves = 14, kMostPointsDrawn = 100'000;
  const FitNames& names = models.names;
  PanelsFigure figure;
  for (std::size_t fit = 0; fit < names.size() && figure.panels.size() < kMostFitPanels; ++fit) {
    if (models.models[fit] == nullptr) continue;
    const Model& model = *models.models[fit];
    const Schema& schema = model.schema;
    const InputGrid grid(arguments, model);
    const std::vector<std::size_t> inputs = grid.inputs();
    if (grid.size() > kMostPointsDrawn || grid.size() > kMostGridCurves * grid.run()) {
      throw UsageError("--plot draws a grid of at most 14 curves and 100,000 points",
                       "give the input with the most values to the first --grid");
    }
    const Points points = grid.points(0, grid.size());
    const std::vector<Prediction> predictions = predict(fit, points);
    Panel& panel = figure.panels.emplace_back(
        Panel{names.name(fit), axis_of(schema.inputs[inputs.front()]), target_axis(schema)});
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (k % grid.run() == 0)
        panel.curves.push_back({label_of(points[k], std::span(inputs).subspan(1), schema), {}});
      Curve& curve = panel.curves.back();
      curve.grid.push_back(points[k][inputs.front()]);
      extend(curve, predictions[k]);
    }
    for (std::size_t first = 0; !draws.empty() && first < grid.size(); first += grid.run())
      add_draws(panel.curves, draws[fit], model, grid.points(first, grid.run()), inputs.front());
  }
  return figure;
}

}  // namespace

void plot_grid(Plot& plot, const Arguments& arguments, const Predictors& predictors,
               std::span<const RowStatistics> draws) {
  const auto predict = [&](std::size_t fit, const Points& points) {
    return predictors[fit]->predict(points);
  };
  plot.draw(grid_panels(arguments, predictors.models(), predict, draws));
}

void plot_averages(Plot& plot, const Arguments& arguments, const ModelSet& models,
                   const std::vector<std::optional<Averages>>& averages,
                   const std::optional<std::string>& slope_by) {
  const double level = level_from(arguments);
  PanelsFigure figure = grid_panels(arguments, models, [&](std::size_t fit, const Points&) {
    std::vector<Prediction> means;
    for (const Answer& mean : averages[fit].value().answers(level))
      means.push_back({mean.estimate, mean.lower, mean.upper});
    return means;
  });
  for (Panel& panel : figure.panels)
    panel.y = {slope_by ? "mean slope by " + *slope_by : "mean " + panel.y.label};
  figure.footnote = fmt::format("{:g}% intervals", 100 * level);
  plot.draw(figure);
}

}  // namespace basisfit
