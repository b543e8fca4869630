#include "cli/plots/path_plot.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/plots/plot_parts.h"
#include "cli/tables/path_table.h"
#include "select/criteria.h"

namespace basisfit {
namespace {

void add_errors(ErrorCurves& curves, const Statistics& statistics) {
  const bool is_of_loss = statistics.loss.has_value();
  const auto add = [&](std::vector<double>& curve, const std::optional<Wide>& value) {
    if (value) curve.push_back(static_cast<double>(is_of_loss ? *value : std::sqrt(*value)));
  };
  if (is_of_loss) curves.name = "mean loss";
  add(curves.training, statistics.loss.value_or(statistics.mse));
  add(curves.cv, is_of_loss ? statistics.cv_loss : statistics.cv_mse);
  add(curves.loo, statistics.loo_mse);
  add(curves.test, is_of_loss ? statistics.test_loss : statistics.test_mse);
  // The error of a root is that of its square, over twice the root.
  if (statistics.cv_se)
    curves.cv_se.push_back(static_cast<double>(*statistics.cv_se) /
                           (is_of_loss ? 1 : 2 * curves.cv.back()));
}

PathFigure path_figure(const Objective& objective, const Paths& paths) {
  const RegularizationPath& path = paths.by_basis.front();
  PathFigure figure;
  figure.title = objective.penalty->name();
  const bool scaled = objective.standardizes() && !path.scales.empty();
  figure.weight_label = scaled ? "standardized weight" : "weight";
  for (const PathPoint& point : path.points) {
    figure.lambdas.push_back(point.statistics.lambda);
    add_errors(figure.errors, point.statistics);
  }
  for (const auto& [name, part] : path.parts) {
    if (part.first < path.first_printed) continue;
    figure.weight_label = "norm of the " + std::string(scaled ? "standardized " : "") + "weights";
    Series& series = figure.weights.emplace_back(Series{name, {}});
    for (const PathPoint& point : path.points) {
      double norm = 0;
      for (std::size_t j = part.first; j < part.first + part.count; ++j)
        norm = std::hypot(norm, point.weights[j] * (scaled ? path.scales[j] : 1));
      series.values.push_back(norm);
    }
  }
  for (const std::size_t term :
       path.parts.empty() ? ever_nonzero(path) : std::vector<std::size_t>()) {
    if (term == 0 && objective.intercept != Intercept::penalized) continue;
    Series& series = figure.weights.emplace_back(Series{path.names[term], {}});
    for (const PathPoint& point : path.points) {
      series.values.push_back(point.weights[term] * (scaled ? path.scales[term] : 1));
    }
  }
  for (const auto& [criterion, choice] : paths.choices) {
    figure.choices.push_back({name_of(criterion), figure.lambdas[choice.point]});
  }
  return figure;
}

/// Each basis is shown at its best λ.
SweepFigure sweep_figure(const FitRequest& request, const Paths& paths) {
  SweepFigure figure{request.sweep.key, request.sweep.values, {}, {}};
  const auto error = [&](const PathPoint& point) {
    const Statistics& s = point.statistics;
    if (request.search.criterion) return badness_of(s, *request.search.criterion);
    if (s.loss) return s.cv_loss.value_or(s.test_loss.value_or(*s.loss));
    return s.cv_mse.value_or(s.test_mse.value_or(s.mse));
  };
  for (const RegularizationPath& path : paths.by_basis) {
    const Statistics& best = std::ranges::min_element(path.points, {}, error)->statistics;
    add_errors(figure.errors, best);
    if (best.log_evidence) figure.log_evidence.push_back(static_cast<double>(*best.log_evidence));
  }
  for (const auto& [criterion, choice] : paths.choices) {
    figure.choices.push_back({name_of(criterion), request.sweep.values[choice.basis]});
  }
  return figure;
}

/// The weights along λ, or the error along a sweep.
Panel small_figure(const FitRequest& request, const Paths& paths, const std::string& title) {
  constexpr std::size_t kMostLines = 50;
  if (!request.sweep.values.empty()) {
    const SweepFigure figure = sweep_figure(request, paths);
    const bool is_validated = !figure.errors.cv.empty();
    return {
        title,
        {figure.parameter},
        {(is_validated ? "cv_" : "") + std::string(request.loss->is_gaussian() ? "rmse" : "loss")},
        {{"", figure.values, is_validated ? figure.errors.cv : figure.errors.training}}};
  }
  const PathFigure figure = path_figure(request.objective, paths);
  Panel panel{title, {"λ", false, true}, {figure.weight_label}};
  for (std::size_t j = 0; j < std::min(figure.weights.size(), kMostLines); ++j)
    panel.curves.push_back({figure.weights.size() <= 6 ? figure.weights[j].name : "",
                            figure.lambdas, figure.weights[j].values});
  return panel;
}

}  // namespace

void plot_path(Plot& plot, const FitRequest& request, const ManyFits& fits) {
  if (!fits.names.is_single()) {
    PanelsFigure figure;
    for (std::size_t fit = 0; fit < fits.results.size() && figure.panels.size() < kMostFitPanels;
         ++fit) {
      if (fits.results[fit])
        figure.panels.push_back(
            small_figure(request, fits.results[fit]->paths, fits.names.name(fit)));
    }
    return plot.draw(figure);
  }
  const Paths& paths = fits.results.front()->paths;
  if (request.sweep.values.empty()) return plot.draw(path_figure(request.objective, paths));
  plot.draw(sweep_figure(request, paths));
}

}  // namespace basisfit
