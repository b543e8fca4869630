#include "cli/plots.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/tables/path_table.h"
#include "model/predictions.h"
#include "select/criteria.h"

namespace basisfit {
namespace {

constexpr std::size_t kCurvePoints = 600;

Axis axis_of(const Input& input) { return {input.name, input.reading == Reading::date}; }

/// The target against the only input or, if `against_input` is false, against the prediction.
Scatter scatter_of(const Predictor& predictor, const PredictedRows& rows, bool against_input) {
  Scatter scatter;
  const auto collect = [&](const Batch& batch, std::span<const Prediction> predictions) -> Collect {
    std::vector<Scatter::Point> points;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (batch.keys[row].role == Role::left_out) continue;
      points.push_back({against_input ? *batch.inputs(row) : predictions[row].value,
                        batch.target(row), batch.keys[row].role == Role::test});
    }
    return [&scatter, points = std::move(points)] {
      for (const Scatter::Point& point : points) scatter.add(point.x, point.y, point.held_out);
    };
  };
  for (const Dataset* dataset : rows.datasets) predict_rows(*dataset, predictor, {}, collect);
  return scatter;
}

CurveFigure curve_figure(const Predictor& predictor, const PredictedRows& rows) {
  const Schema& schema = predictor.model().schema;
  CurveFigure figure;
  figure.x = axis_of(schema.inputs.front());
  figure.y = {schema.target, schema.target_reading == Reading::date};
  figure.points = scatter_of(predictor, rows, true);
  Extent extent;
  for (const Scatter::Point& point : figure.points.thinned()) extent.include(point.x);
  figure.grid = evenly_spaced(extent.low, extent.high, kCurvePoints);
  for (const Prediction& prediction : predictor.predict(figure.grid)) {
    figure.curve.push_back(prediction.value);
    if (!predictor.interval()) continue;
    figure.lower.push_back(prediction.lower);
    figure.upper.push_back(prediction.upper);
  }
  if (const auto& interval = predictor.interval()) {
    figure.band_name =
        fmt::format("{:g}% {} interval", 100 * interval->level,
                    interval->of == Interval::Of::prediction ? "prediction" : "confidence");
  }
  return figure;
}

void add_errors(ErrorCurves& curves, const Statistics& statistics) {
  const auto add = [](std::vector<double>& curve, const std::optional<Wide>& value) {
    if (value) curve.push_back(static_cast<double>(*value));
  };
  add(curves.training, statistics.mse);
  add(curves.cv, statistics.cv_mse);
  add(curves.cv_se, statistics.cv_se);
  add(curves.loo, statistics.loo_mse);
  add(curves.test, statistics.test_mse);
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
  for (const std::size_t term : ever_nonzero(path)) {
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
    if (request.search.criterion) return score_of(s, *request.search.criterion);
    return s.cv_mse.value_or(s.test_mse.value_or(s.mse));
  };
  for (const RegularizationPath& path : paths.by_basis) {
    add_errors(figure.errors, std::ranges::min_element(path.points, {}, error)->statistics);
  }
  for (const auto& [criterion, choice] : paths.choices) {
    figure.choices.push_back({name_of(criterion), request.sweep.values[choice.basis]});
  }
  return figure;
}

}  // namespace

void plot_fit(Plot& plot, const Predictor& predictor, const PredictedRows& rows) {
  const Schema& schema = predictor.model().schema;
  if (sole_number_input(schema) != nullptr) return plot.draw(curve_figure(predictor, rows));
  plot.draw(ResidualFigure{schema.target, scatter_of(predictor, rows, false)});
}

void plot_path(Plot& plot, const FitRequest& request, const Paths& paths) {
  if (request.sweep.values.empty()) return plot.draw(path_figure(request.objective, paths));
  plot.draw(sweep_figure(request, paths));
}

void plot_basis(Plot& plot, const Schema& schema, const Basis& basis) {
  const Input& input = schema.inputs.front();
  BasisFigure figure{
      axis_of(input), evenly_spaced(input.extent.low, input.extent.high, kCurvePoints), {}};
  const arma::mat terms = basis.evaluate(figure.grid, 1).full();
  for (const std::string& name : basis.names(schema)) {
    const arma::uword column = figure.functions.size() + 1;
    figure.functions.push_back({name, {terms.begin_col(column), terms.end_col(column)}});
  }
  plot.draw(figure);
}

}  // namespace basisfit
