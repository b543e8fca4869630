#include "cli/plots/fit_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "cli/flags/output_flags.h"
#include "cli/plots/binned_shares.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// The input along the x axis, and the category that has a curve for each level.
struct Layout {
  std::optional<std::size_t> across, by;
  std::optional<Range> range = {};  ///< Of the curves, if not that of their rows.
};

Layout layout_of(const Model& model) {
  constexpr std::size_t kMostCurves = 14;
  const Schema& schema = model.schema;
  std::set<std::size_t> used;
  for (const PartSpec& part : model.basis.specs())
    used.insert(part.inputs.begin(), part.inputs.end());
  if (used.size() == 1 && schema.inputs[*used.begin()].is_category()) return {*used.begin(), {}};
  if (sole_number_input(schema) != nullptr) return {0, {}};
  if (read_inputs(schema).size() != 2) return {};
  const std::size_t by = schema.inputs[0].is_category() ? 0 : 1;
  const Input &category = schema.inputs[by], &number = schema.inputs[1 - by];
  const bool suits = category.is_category() && !number.is_category() &&
                     category.levels.size() <= kMostCurves && category.column() != number.column();
  return suits ? Layout{1 - by, by} : Layout();
}

/// The rows as points, and the few with the largest Cook's distance.
struct DrawnRows {
  Scatter points;
  std::multimap<double, Label, std::greater<>> influential;

  void add_candidate(double distance, Label label) {
    constexpr std::size_t kMostLabels = 5;
    influential.emplace(distance, std::move(label));
    if (influential.size() > kMostLabels) influential.erase(std::prev(influential.end()));
  }

  /// By the usual rule, a distance above 4/rows.
  [[nodiscard]] std::vector<Label> labels() const {
    std::vector<Label> all;
    for (const auto& [distance, label] : influential) {
      if (distance * static_cast<double>(points.count()) > 4) all.push_back(label);
    }
    return all;
  }
};

Scatter::Point point_of(const Batch& batch, std::size_t row, std::size_t target, double prediction,
                        const Layout& layout) {
  const double* inputs = batch.inputs(row);
  return {.x = layout.across ? inputs[*layout.across] : prediction,
          .y = batch.field_map->targets[target] ? batch.target(row, target) : prediction,
          .held_out = batch.keys[row].role == Role::test,
          .group = layout.by ? static_cast<std::size_t>(inputs[*layout.by]) : 0,
          .residual =
              batch.response(row, target) - (batch.log_target ? std::log(prediction) : prediction),
          .error = batch.error(row)};
}

DrawnRows drawn_rows(const Predictors& predictors, const PredictedRows& rows, const Layout& layout,
                     const Highlight& highlight) {
  DrawnRows drawn;
  for (const Dataset* dataset : rows.datasets) {
    std::vector<Field> names;
    if (const auto& labels = dataset->table().row_labels();
        !labels.empty() && highlight.kind == Highlight::Kind::influential)
      names.push_back({labels.front(), Reading::verbatim});
    const std::size_t name_field = dataset->field_map().fields.size();
    const auto collect = [&](const Batch& batch, std::span<const PredictedBatch> predicted,
                             auto) -> Collect {
      const auto& [predictions, statistics] = predicted.front();
      const Block& block = *batch.block;
      std::vector<Scatter::Point> points;
      DrawnRows own;
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        if (batch.keys[row].role == Role::left_out || std::isnan(predictions[row].value)) continue;
        points.push_back(point_of(batch, row, 0, predictions[row].value, layout));
        points.back().held_out = points.back().held_out && rows.marks_sets;
        if (statistics.is_empty() || std::isnan(statistics(row, statistics.n_cols - 1))) continue;
        if (highlight.kind == Highlight::Kind::turned_down) {
          points.back().is_turned_down = statistics(row, 0) < 1;
          continue;
        }
        const std::string name =
            names.empty() ? fmt::format("line {}", block.first_line + block.line_offsets[row])
                          : std::string(block.text(row, name_field));
        own.add_candidate(statistics(row, statistics.n_cols - 1), {name, points.back()});
      }
      return [&drawn, points = std::move(points), labels = std::move(own.influential)] {
        for (const Scatter::Point& point : points) drawn.points.add(point);
        for (const auto& [distance, label] : labels) drawn.add_candidate(distance, label);
      };
    };
    predict_rows(*dataset, predictors, names, {&highlight.values, 1}, collect);
  }
  return drawn;
}

std::string name_of(const Interval& interval) {
  const auto meaning = std::ranges::find(flag::kInterval.meanings, interval.of);
  return fmt::format("{:g}% {} interval", 100 * interval.level,
                     flag::kInterval.choices[meaning - flag::kInterval.meanings.begin()]);
}

/// The values at which one curve is drawn: all levels, or the range of its own points.
std::vector<double> grid_of(const CurveFigure& figure, const Layout& layout, std::size_t group) {
  std::vector<double> levels(figure.x.levels.size());
  std::iota(levels.begin(), levels.end(), 0);
  if (!levels.empty()) return levels;
  Extent extent;
  for (const Scatter::Point& point : figure.points.thinned()) {
    if (point.group == group) extent.include(point.x);
  }
  if (extent.low > extent.high) return {};
  if (layout.range) extent = {layout.range->low, layout.range->high};

  return evenly_spaced(extent.low, extent.high, kCurvePoints);
}

void add_curves(CurveFigure& figure, const Predictor& predictor, const Layout& layout,
                const RowStatistics& draws = {}) {
  const Model& model = predictor.model();
  // Between the rows there are no known errors, and so no prediction interval.
  std::optional<Interval> interval = predictor.interval();
  if (interval && interval->of == Interval::Of::prediction && model.schema.error_column)
    interval->of = Interval::Of::confidence;
  if (interval)
    figure.band_name =
        name_of(*interval) + (interval->of == Interval::Of::prediction && model.schema.weight_column
                                  ? ", at the mean row weight"
                                  : "");
  const Predictor between_rows(model, interval);
  const std::vector<std::string> names =
      layout.by ? model.schema.inputs[*layout.by].levels.all() : std::vector<std::string>{"fit"};
  std::vector<Curve> drawn;
  for (std::size_t group = 0; group < names.size(); ++group) {
    Curve& curve = figure.curves.emplace_back(
        Curve{shortened(names[group], 20), grid_of(figure, layout, group)});
    if (curve.grid.empty()) continue;
    Points points(model.schema, *layout.across, curve.grid);
    if (layout.by)
      points.set_all(*layout.by, std::vector(points.size(), static_cast<double>(group)));
    for (const Prediction& prediction : between_rows.predict(points)) extend(curve, prediction);
    add_draws(drawn, draws, model, points, *layout.across);
  }
  figure.curves.insert(figure.curves.end(), drawn.begin(), drawn.end());
}

/// The rows of each of the first `count` fits.
std::vector<Scatter> points_by_fit(const Predictors& predictors, const PredictedRows& rows,
                                   const Layout& layout, std::size_t count) {
  std::vector<Scatter> all(count);
  const auto collect = [&](const Batch& batch, std::span<const PredictedBatch> by_target,
                           std::span<const std::size_t> groups) -> Collect {
    std::vector<std::pair<std::size_t, Scatter::Point>> own;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (std::size_t target = 0, fit = groups[row] * by_target.size();
           target < by_target.size() && fit < count; ++target, ++fit) {
        const double prediction = by_target[target].predictions[row].value;
        if (batch.keys[row].role != Role::left_out && !std::isnan(prediction))
          own.emplace_back(fit, point_of(batch, row, target, prediction, layout));
      }
    }
    return [&all, own = std::move(own)] {
      for (const auto& [fit, point] : own) all[fit].add(point);
    };
  };
  for (const Dataset* dataset : rows.datasets) predict_rows(*dataset, predictors, {}, {}, collect);
  return all;
}

bool has_shares(const PredictedRows& rows) {
  const Dataset& dataset = *rows.datasets.front();
  return dataset.schema().loss->link() == Link::logit && dataset.field_map().target;
}

/// For a yes or a no, whose rows would be two lines of points. Each fit's shares of events are
/// along its input or else, to show its calibration, along its predictions.
PanelsFigure shares_of(const Predictors& predictors, const PredictedRows& rows,
                       const Layout& layout, std::span<const RowStatistics> draws) {
  const FitNames& names = predictors.models().names;
  const std::size_t count = std::min(names.size(), kMostFitPanels);
  std::vector<BinnedShares> shares(count);
  // The training rows would flatter the calibration.
  const bool only_test_rows = rows.marks_sets && !layout.across;
  const auto collect = [&](const Batch& batch, std::span<const PredictedBatch> by_target,
                           std::span<const std::size_t> groups) -> Collect {
    return [&, batch, all = std::vector(by_target.begin(), by_target.end()),
            own = std::vector(groups.begin(), groups.end())] {
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        for (std::size_t target = 0, fit = own[row] * all.size();
             target < all.size() && fit < count; ++target, ++fit) {
          const Prediction& predicted = all[target].predictions[row];
          const Scatter::Point point = point_of(batch, row, target, predicted.value, layout);
          const Role role = batch.keys[row].role;
          if (role == Role::left_out || (only_test_rows && role != Role::test) ||
              std::isnan(predicted.value + point.y + batch.weight(row)))
            continue;
          const Extent range = layout.across
                                   ? predictors[fit]->model().schema.inputs[*layout.across].extent
                                   : Extent{-10, 10};
          const double along = layout.across ? point.x : predicted.fitted;
          shares[fit].add(point.group,
                          range.high > range.low ? (along - range.low) / (range.high - range.low)
                                                 : along / 1000,
                          point.x, point.y, batch.weight(row));
        }
      }
    };
  };
  for (const Dataset* dataset : rows.datasets) predict_rows(*dataset, predictors, {}, {}, collect);
  PanelsFigure figure{.panels = {},
                      .footnote = fmt::format("Each point is the share in a bin of {}rows.",
                                              only_test_rows ? "test " : "")};
  if (count < names.size())
    figure.footnote += fmt::format(" The first {} of {} fits.", count, names.size());
  for (std::size_t fit = 0; fit < count; ++fit) {
    if (predictors[fit] == nullptr) continue;
    const Schema& schema = predictors[fit]->model().schema;
    const Input* const input = layout.across ? &schema.inputs[*layout.across] : nullptr;
    Panel& panel = figure.panels.emplace_back(
        Panel{names.is_single() ? "" : names.name(fit), target_axis(schema), {"observed share"}});
    panel.points = shares[fit].points(input != nullptr && input->is_category());
    panel.are_points_few = true;
    CurveFigure one{input != nullptr ? axis_of(*input) : panel.x, panel.x, {}, {}, {}, {}};
    Range predicted;
    for (const Scatter::Point& point : panel.points) {
      predicted.include(point.x);
      for (const double end : input != nullptr ? std::vector{input->extent.low, input->extent.high}
                                               : std::vector<double>())
        one.points.add({.x = end, .group = point.group});
    }
    if (input == nullptr) {
      panel.x.label = "predicted " + panel.x.label;
      panel.curves = {{"", {predicted.low, predicted.high}, {predicted.low, predicted.high}}};
      continue;
    }
    add_curves(one, *predictors[fit], layout, draws.empty() ? RowStatistics() : draws[fit]);
    for (Curve& curve : one.curves)
      curve.name = layout.by && !curve.is_faint
                       ? shortened(schema.inputs[*layout.by].name, 20) + "=" + curve.name
                       : "";
    std::tie(panel.x, panel.y, panel.curves) = std::tie(one.x, one.y, one.curves);
  }
  return figure;
}

PanelsFigure panels_of(const Predictors& predictors, const PredictedRows& rows,
                       const Layout& layout, std::span<const RowStatistics> draws) {
  const FitNames& names = predictors.models().names;
  const std::vector<Scatter> points =
      points_by_fit(predictors, rows, layout, std::min(names.size(), kMostFitPanels));
  PanelsFigure figure;
  if (points.size() < names.size())
    figure.footnote = fmt::format("the first {} of {} fits", points.size(), names.size());
  for (std::size_t fit = 0; fit < points.size(); ++fit) {
    if (predictors[fit] == nullptr) continue;
    const Schema& schema = predictors[fit]->model().schema;
    CurveFigure one{layout.across ? axis_of(schema.inputs[*layout.across]) : target_axis(schema),
                    target_axis(schema),
                    points[fit],
                    {},
                    {},
                    {}};
    if (layout.across) {
      add_curves(one, *predictors[fit], layout, draws.empty() ? RowStatistics() : draws[fit]);
      if (!layout.by) one.curves.front().name.clear();
    } else {
      Range range;
      for (const Scatter::Point& point : points[fit].thinned()) range.include(point.x);
      one.x.label = "predicted";
      one.curves = {{"", {range.low, range.high}, {range.low, range.high}}};
    }
    figure.panels.push_back({names.name(fit), one.x, one.y, one.curves, points[fit].thinned()});
  }
  return figure;
}

}  // namespace

PanelsFigure fit_panels(const Predictors& predictors, const PredictedRows& rows,
                        const std::optional<Range>& across, std::span<const RowStatistics> draws) {
  Layout layout = layout_of(predictors.models().first());
  layout.range = across;
  return (has_shares(rows) ? shares_of : panels_of)(predictors, rows, layout, draws);
}

void plot_fit(Plot& plot, const Predictors& predictors, const PredictedRows& rows,
              const Highlight& highlight, std::span<const RowStatistics> draws) {
  if (has_shares(rows) || !predictors.models().names.is_single())
    return plot.draw(fit_panels(predictors, rows, plot.options().x, draws));
  const Schema& schema = predictors.models().first().schema;
  Layout layout = layout_of(predictors.models().first());
  layout.range = plot.options().x;
  const DrawnRows drawn = drawn_rows(predictors, rows, layout, highlight);
  const Axis target = target_axis(schema);
  if (!layout.across && !rows.datasets.front()->field_map().target) {
    throw Error(fmt::format("--plot compares the predictions of several inputs with {}, and there "
                            "is no such column",
                            in_quotes(schema.target)),
                "use --grid COL to draw them along one input");
  }
  if (!layout.across) return plot.draw(ResidualFigure{target, drawn.points, drawn.labels()});

  const Input& input = schema.inputs[*layout.across];
  CurveFigure figure{axis_of(input), target, drawn.points, {}, {}, drawn.labels()};

  add_curves(figure, *predictors[0], layout, draws.empty() ? RowStatistics() : draws.front());
  plot.draw(figure);
}

}  // namespace basisfit
