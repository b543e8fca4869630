#include "cli/plots/forecast_plot.h"

#include "cli/plots/plot_parts.h"
#include "fit/side_by_side.h"
#include "model/predict/ahead.h"
#include "model/predict/predictions.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostSeries = 3;

/// One series of one fit.
using SeriesKey = std::pair<std::size_t, GroupKey>;

std::string title_of(const SeriesKey& key, const ModelSet& models) {
  const std::string fit = models.names.is_single() ? "" : models.names.name(key.first);
  const std::string own =
      key.second.empty() ? ""
                         : FitNames{models.first().schema.series_columns, {key.second}}.name(0);
  return fit + (fit.empty() || own.empty() ? "" : ", ") + own;
}

Panel panel_for(const SeriesKey& key, const ModelSet& models, Reading time) {
  const Model& model = *models.models[key.first];
  return {title_of(key, models),
          {model.timeline->column, time == Reading::date},
          target_axis(model.schema)};
}

Curve forecast_of(const Predictor& predictor, const Ahead& ahead, std::size_t series,
                  std::size_t steps) {
  const auto first = ahead.times().begin() + static_cast<std::ptrdiff_t>(series * steps);
  Curve curve{"forecast", {first, first + static_cast<std::ptrdiff_t>(steps)}};
  for (const Prediction& prediction : predictor.predict(ahead.points(series * steps, steps)))
    extend(curve, prediction.as_reported());
  return curve;
}

struct RecentRow {
  double time, target;
  HeldOutPrediction held;
};

/// Of the first few series.
std::map<SeriesKey, std::vector<RecentRow>> recent_rows(const FinishedFits& results) {
  constexpr double kHorizons = 4;
  std::map<SeriesKey, std::vector<RecentRow>> all;
  const auto add = [&](const Batch& batch, const std::vector<std::size_t>& groups) {
    const std::size_t targets = results.models.names.targets.size();
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (std::size_t k = 0, fit = groups[row] * targets;
           k < targets && fit < results.models.names.size(); ++k, ++fit) {
        if (!results.fits->results[fit] || std::isnan(batch.target(row, k)) ||
            std::ranges::any_of(batch.field_map->series, [&](std::size_t field) {
              return std::isnan(batch.block->row(row)[field]);
            }))
          continue;
        const Fit& own = *results.fits->results[fit]->fit;
        const Timeline& timeline = own.model.timeline.value();
        if (!(std::abs(timeline.last - batch.time(row)) < kHorizons * timeline.horizon.value()))
          continue;
        const HeldOutPrediction* const held = held_out_of(own, *batch.block, row);
        all[{fit, key_of(*batch.block, row, batch.field_map->series)}].push_back(
            {batch.time(row), batch.target(row, k),
             held != nullptr ? *held : HeldOutPrediction{NAN, NAN, 0}});
        if (all.size() > kMostSeries) all.erase(std::prev(all.end()));
      }
    }
  };
  Messages().capture([&] {
    predict_rows(results.data->dataset(), *results.predictors, {}, {},
                 [&](const Batch& batch, auto, std::span<const std::size_t> groups) -> Collect {
                   return [&add, batch, own = std::vector(groups.begin(), groups.end())] {
                     add(batch, own);
                   };
                 });
  });
  return all;
}

/// Nothing if it needs the future values of an input.
std::optional<Curve> forecast_for(const SeriesKey& key, const Predictor& predictor) {
  constexpr double kMostSteps = 10'000;
  const Timeline& timeline = *predictor.model().timeline;
  const auto steps = static_cast<std::size_t>(
      std::clamp(*timeline.horizon / timeline.step_length() + 0.1, 1.0, kMostSteps));
  std::optional<Curve> curve;
  Attempt().run([&] {
    const Ahead ahead(predictor.model(), steps);
    const auto series =
        std::ranges::find(ahead.series(), ahead.series().front().empty() ? "" : key.second);
    if (series != ahead.series().end())
      curve = forecast_of(predictor, ahead, series - ahead.series().begin(), steps);
  });
  return curve;
}

Panel errors_by_lead(const FinishedFits& results) {
  std::map<double, LeadErrors> total;
  for (const auto& one : results.fits->results) {
    for (const auto& [lead, more] : one ? one->fit->by_lead : std::map<double, LeadErrors>())
      total[lead] += more;
  }
  Panel panel{"",
              {"steps ahead"},
              {results.models.first().schema.log_target ? "RMS error, in logs" : "RMS error"},
              {{"backtest", {}}, {"naive", {}}}};
  for (const auto& [lead, errors] : total) {
    for (Curve& curve : panel.curves) curve.grid.push_back(lead);
    panel.curves[0].values.push_back(
        static_cast<double>(std::sqrt(errors.squares / errors.weight)));
    panel.curves[1].values.push_back(
        static_cast<double>(std::sqrt(errors.naive_squares / errors.weight)));
    for (std::size_t k = 0; k < 2 && total.size() <= 30; ++k)
      panel.points.push_back({.x = lead, .y = panel.curves[k].values.back(), .group = k});
  }
  panel.are_points_few = true;
  panel.starts_at_zero = true;
  return panel;
}

}  // namespace

void plot_forecast(Plot& plot, const FinishedFits& results) {
  const FieldMap& fields = results.data->dataset().field_map();
  PanelsFigure figure{.panels = {}, .is_stacked = true};
  for (auto& [key, rows] : recent_rows(results)) {
    std::ranges::stable_sort(rows, {}, &RecentRow::time);
    Panel& panel = figure.panels.emplace_back(
        panel_for(key, results.models, fields.fields[*fields.time].reading));
    Curve backtest{"backtest", {}};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      panel.points.push_back({.x = rows[i].time, .y = rows[i].target});
      // Each fold is a line of its own.
      if (i > 0 && rows[i].held.fold != rows[i - 1].held.fold &&
          rows[i - 1].held.lead > 1.5 * results.models.models[key.first]->timeline->step_length()) {
        backtest.grid.push_back(rows[i].time);
        backtest.values.push_back(NAN);
      }
      backtest.grid.push_back(rows[i].time);
      backtest.values.push_back(rows[i].held.value);
    }
    panel.joins_points = std::ranges::adjacent_find(rows, {}, &RecentRow::time) == rows.end();
    panel.curves.push_back(std::move(backtest));
    if (auto forecast = forecast_for(key, *(*results.predictors)[key.first]))
      panel.curves.push_back(std::move(*forecast));
  }
  if (figure.panels.size() == kMostSeries)
    figure.footnote = fmt::format("At most {} series are shown.", kMostSeries);
  figure.panels.push_back(errors_by_lead(results));
  plot.draw(figure);
}

void plot_ahead(Plot& plot, const Predictors& predictors, std::size_t steps) {
  constexpr std::size_t kMostStepsDrawn = 100'000;
  if (steps > kMostStepsDrawn) throw UsageError("--plot draws 100,000 steps at most");
  const ModelSet& models = predictors.models();
  PanelsFigure figure;
  for (std::size_t fit = 0; fit < models.names.size() && figure.panels.size() < kMostFitPanels;
       ++fit) {
    if (predictors[fit] == nullptr) continue;
    const Model& model = predictors[fit]->model();
    const Ahead ahead(model, steps);
    for (std::size_t series = 0;
         series < ahead.series().size() && figure.panels.size() < kMostFitPanels; ++series) {
      Panel& panel = figure.panels.emplace_back(
          panel_for({fit, ahead.series()[series]}, models, time_input(model).reading));
      panel.curves = {forecast_of(*predictors[fit], ahead, series, steps)};
      panel.curves.front().name.clear();
      if (model.timeline->past.empty()) continue;
      const SeriesPast& past = model.timeline->past[series];
      for (std::size_t i = 0; i < past.times.size(); ++i)
        panel.points.push_back({.x = past.times[i], .y = past.values.front()[i]});
      panel.joins_points = true;
    }
  }
  plot.draw(figure);
}

}  // namespace basisfit
