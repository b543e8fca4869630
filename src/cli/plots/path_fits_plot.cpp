#include "cli/plots/path_fits_plot.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include "cli/plots/fit_plot.h"
#include "support/error.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostCurvesOverlaid = 20;

/// Evenly spread over the bases and λ. The one that a criterion chose takes the place of the
/// nearest.
std::vector<Choice> steps_to_show(const Paths& paths) {
  std::vector<Choice> all, shown;
  std::optional<std::size_t> best;
  for (std::size_t basis = 0; basis < paths.by_basis.size(); ++basis) {
    for (std::size_t point = 0; point < paths.by_basis[basis].points.size(); ++point) {
      if (!paths.choices.empty() && paths.choices.begin()->second.basis == basis &&
          paths.choices.begin()->second.point == point)
        best = all.size();
      all.push_back({basis, point});
    }
  }
  if (all.size() <= kMostFitPanels) return all;
  const double stride = static_cast<double>(all.size() - 1) / (kMostFitPanels - 1);
  for (const double place : evenly_spaced(0, static_cast<double>(all.size() - 1), kMostFitPanels))
    shown.push_back(all[std::lround(place)]);
  if (best) shown[std::lround(static_cast<double>(*best) / stride)] = all[*best];
  return shown;
}

/// Each fit's model at one step.
ModelSet models_at(const ManyFits& fits, Choice step) {
  std::vector<std::shared_ptr<const Model>> models(fits.results.size());
  for (std::size_t fit = 0; fit < models.size(); ++fit) {
    if (fits.results[fit] &&
        step.point < fits.results[fit]->paths.by_basis[step.basis].points.size())
      models[fit] = fits.results[fit]->paths.by_basis[step.basis].points[step.point].model;
  }
  return {fits.names, models};
}

Panel overlaid(const ModelSet& models, const std::optional<Range>& across) {
  constexpr std::size_t kPointsOfEach = 120;
  Range range;
  models.for_each([&](const Model& model) {
    range.include(model.schema.inputs.front().extent.low)
        .include(model.schema.inputs.front().extent.high);
  });
  range = across.value_or(range);
  const std::vector<double> grid = evenly_spaced(range.low, range.high, kPointsOfEach);
  Panel panel{"",
              axis_of(models.first().schema.inputs.front()),
              target_axis(models.first().schema),
              {{"", grid, std::vector<double>(grid.size())}}};
  double count = 0;
  for (std::size_t fit = 0; fit < models.names.size(); ++fit) {
    if (models.models[fit] == nullptr) continue;
    const Model& model = *models.models[fit];
    Curve own{.name = "", .grid = grid, .is_faint = true};
    ++count;
    for (const Prediction& prediction :
         Predictor(model, {}).predict(Points(model.schema, 0, grid))) {
      double& mean = panel.curves.front().values[own.values.size()];
      mean = std::lerp(mean, own.values.emplace_back(prediction.value), 1 / count);
    }
    if (panel.curves.size() <= kMostCurvesOverlaid) panel.curves.push_back(std::move(own));
  }
  return panel;
}

}  // namespace

void plot_path_fits(Plot& plot, const FitRequest& request, const ManyFits& fits,
                    const Dataset& dataset) {
  const Paths& paths =
      (*std::ranges::find_if(fits.results, [](const auto& one) { return one != nullptr; }))->paths;
  const bool overlays = !fits.names.is_single();
  if (overlays &&
      (fits.names.targets.size() > 1 || sole_number_input(dataset.schema()) == nullptr ||
       (request.objective.is_penalized() && request.search.lambdas.empty() &&
        !request.objective.prior)))
    throw UsageError(
        "--plot-fits draws groups over each other, so they need one target, one numeric input and "
        "the same --lambda");
  PanelsFigure figure;
  if (overlays)
    figure.footnote =
        fmt::format("{} of {} fits, and in blue the mean of all.",
                    std::min(fits.names.size(), kMostCurvesOverlaid), fits.names.size());
  const std::size_t steps = paths.by_basis.size() * paths.by_basis.front().points.size();
  if (steps > kMostFitPanels)
    figure.footnote +=
        fmt::format(" {} of {} steps; list fewer to choose them.", kMostFitPanels, steps);
  for (const Choice step : steps_to_show(paths)) {
    const ModelSet models = models_at(fits, step);
    Panel& panel = figure.panels.emplace_back(
        overlays
            ? overlaid(models, plot.options().x)
            : fit_panels(Predictors(models, {}), {{&dataset}}, plot.options().x).panels.front());
    const std::vector<PathPoint>& points = paths.by_basis[step.basis].points;
    if (!request.sweep.values.empty())
      panel.title = fmt::format("{} {:g}", request.sweep.key, request.sweep.values[step.basis]);
    if (points.size() > 1)
      panel.title += fmt::format("{}λ = {:.3g}", panel.title.empty() ? "" : ", ",
                                 points[step.point].statistics.lambda);
  }
  plot.draw(figure);
}

}  // namespace basisfit
