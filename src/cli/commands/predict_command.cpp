#include <fmt/format.h>

#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/flags/data_flags.h"
#include "cli/flags/general_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/flags/plot_flags.h"
#include "cli/flags/reading_flags.h"
#include "cli/plots/fit_plot.h"
#include "cli/plots/forecast_plot.h"
#include "cli/plots/grid_plot.h"
#include "cli/tables/average_table.h"
#include "cli/tables/grid_table.h"
#include "cli/tables/inverse_table.h"
#include "cli/tables/scores_table.h"
#include "dataset/history.h"
#include "model/explain/contributions.h"
#include "model/explain/derivative.h"
#include "model/explain/draws.h"
#include "model/model_file.h"
#include "model/predict/reading.h"
#include "support/text.h"

namespace basisfit {

namespace flag {
const Flag kContributions{"--contributions", "", "Add what each part gives to the prediction"};
const Flag kDraws{"--draws", "N", "Add N curves with weights drawn from their posterior"};
const Flag kInverse{"--inverse", "", "From the target's column, estimate the one input"};
const Flag kPrintPredicted = flag_listing("--print", "TABLE", {"predictions", "stats"});
}  // namespace flag

namespace {

std::size_t steps_ahead(const Arguments& arguments) {
  constexpr std::uint64_t kMostSteps = 1'000'000;
  return arguments.whole(flag::kAhead, 1, kMostSteps).value();
}

/// What the models remember of the series in a table, for their lags.
History::EarlierOf past_in(const ModelSet& models) {
  const auto numbers = std::make_shared<TextIndex>();
  for (std::size_t k = 0; has_lags(models.first().schema) && k < models.names.groups.size(); ++k)
    numbers->add(models.names.groups[k]);
  return [&models, numbers](const GroupKey& key) {
    const std::size_t group = numbers->find(key);
    const Model* const own =
        group == TextIndex::kAbsent ? nullptr : models.models[group * models.names.targets.size()];
    Timeline timeline = (own != nullptr ? *own : models.first()).timeline.value();
    if (own == nullptr) timeline.past.clear();
    return timeline;
  };
}

/// The flag that takes the place of DATA, if one does.
const Flag* source_of_points(const Arguments& arguments) {
  if (arguments.has(flag::kAverage)) return nullptr;
  for (const Flag* flag : {&flag::kAhead, &flag::kGrid, &flag::kAt}) {
    if (arguments.has(*flag)) return flag;
  }
  return nullptr;
}

void check_predict_flags(const Arguments& arguments) {
  if (!arguments.has(flag::kInterval) && !arguments.has(flag::kAverage))
    arguments.refuse({flag::kLevel}, "needs --interval or --average");
  if (!arguments.has(flag::kAverage) || !arguments.has(flag::kGrid))
    arguments.refuse({flag::kDifferences}, "needs --average and --grid");
  arguments.exclude(flag::kInverse, {flag::kContributions, flag::kDerivative, flag::kPlot,
                                     flag::kPrintPredicted, flag::kUnseen});
  if (arguments.text(flag::kPrintPredicted) == "stats")
    arguments.exclude(flag::kPrintPredicted,
                      {flag::kKeep, flag::kContributions, flag::kDerivative});
  arguments.exclude(flag::kAverage, {flag::kKeep, flag::kContributions, flag::kInverse,
                                     flag::kInterval, flag::kPrintPredicted, flag::kAhead});
  if (!arguments.has(flag::kDraws)) arguments.refuse({flag::kSeed}, "needs --draws");
  arguments.exclude(flag::kDraws, {flag::kInverse, flag::kAverage, flag::kPrintPredicted});
  if (arguments.has(flag::kAverage) && !arguments.has(flag::kGrid))
    arguments.refuse({flag::kPlot}, "needs --grid to draw an average along");
  const Flag* points = source_of_points(arguments);
  if (points == nullptr) return;
  if (arguments.operands.size() > 1) throw UsageError(points->name() + " takes the place of DATA");
  arguments.exclude(flag::kAhead, {flag::kGrid, flag::kAt});
  arguments.exclude(*points, {flag::kKeep, flag::kUnseen, flag::kInverse, flag::kPrintPredicted});
  arguments.exclude(*points, reading_flags().flags);
}

std::vector<RowStatistics> draws_for(const Arguments& arguments, const ModelSet& models) {
  constexpr std::uint64_t kMostDraws = 10'000;
  std::vector<RowStatistics> all(models.models.size());
  const std::optional<std::uint64_t> count = arguments.whole(flag::kDraws, 1, kMostDraws);
  if (!count) return all;
  if (is_recursive(models.first().schema))
    throw UsageError("--draws cannot go with lags of the target", "use --interval conformal");
  Random random(seed_from(arguments), Random::Purpose::sample);
  for (std::size_t fit = 0; fit < all.size(); ++fit) {
    if (models.models[fit] != nullptr) all[fit] = draws_of(*models.models[fit], *count, random);
  }
  return all;
}

/// The extra columns of each model, after those in `all`.
std::vector<RowStatistics> statistics_for(const Arguments& arguments, const ModelSet& models,
                                          std::vector<RowStatistics> all) {
  if (!arguments.has(flag::kContributions) && !arguments.has(flag::kDerivative)) return all;
  const bool have_same_parts = models.have_same_parts();
  for (std::size_t fit = 0; fit < all.size(); ++fit) {
    const Model* model = models.models[fit];
    if (model == nullptr) continue;
    if (arguments.has(flag::kContributions)) {
      if (!have_same_parts || model->parts.size() != models.first().parts.size())
        throw UsageError(
            "--contributions needs the same parts in every fit",
            have_same_parts ? "leave 0 out of --degree" : "fit the model with --terms");
      all[fit] = joined(all[fit], contributions_of(*model));
    }
    if (const auto column = arguments.text(flag::kDerivative))
      all[fit] = joined(all[fit], derivative_by(*model, *column));
  }
  return all;
}

bool has_prediction_interval(const Predictors& predictors) {
  return predictors.interval() && predictors.interval()->of == Interval::Of::prediction;
}

bool uses_row_weights(const Arguments& arguments, const Predictors& predictors) {
  return has_prediction_interval(predictors) || arguments.has(flag::kAverage) ||
         arguments.text(flag::kPrintPredicted) == "stats";
}

void tell_of_missing_weights(const Arguments& arguments, const Predictors& predictors) {
  const Model& model = predictors.models().first();
  if (!has_prediction_interval(predictors)) {
    if (model.schema.weight_column && uses_row_weights(arguments, predictors))
      note(fmt::format("these rows have no {}, so all count alike",
                       in_quotes(*model.schema.weight_column)));
  } else if (model.uncertainty && model.uncertainty->typical_weight) {
    (arguments.has(flag::kInverse) ? warn : note)(
        "the fit had row weights and these rows have none, so each interval is for a row of the "
        "mean weight");
  }
}

RowRules rules_to_predict(const Arguments& arguments, const Predictors& predictors,
                          const Table& table) {
  const Model& model = predictors.models().first();
  RowRules rules;
  rules.purpose = Purpose::predict;
  rules.unseen = arguments.choice(flag::kUnseen).value_or(Unseen::error);
  if (const auto& interval = predictors.interval()) {
    if (interval->of == Interval::Of::prediction) rules.error_column = model.schema.error_column;
    if (interval->of == Interval::Of::conformal && model.timeline && !arguments.has(flag::kInverse))
      rules.time_column = model.timeline->column;
  }
  if (uses_row_weights(arguments, predictors) && model.schema.weight_column &&
      table.named(*model.schema.weight_column))
    rules.weight_column = model.schema.weight_column;
  for (const auto& column : {rules.error_column, rules.time_column}) {
    if (!column || table.named(*column)) continue;
    throw Error(fmt::format("{}: there is no column {}, which this interval needs", table.name(),
                            in_quotes(*column)),
                rules.error_column
                    ? "add each row's standard deviation, or use --interval confidence"
                    : "add each row's time");
  }
  return rules;
}

void run_predict(const Arguments& arguments) {
  check_predict_flags(arguments);
  const bool on_grid = source_of_points(arguments) != nullptr;
  const std::string model_path = model_operand(arguments);
  const std::vector<std::string> paths =
      on_grid ? std::vector<std::string>() : data_paths(arguments, 1);
  std::vector<std::string> inputs = paths;
  inputs.push_back(model_path);
  require_distinct(arguments, {flag::kPlot}, inputs);
  Plots plots(arguments, {flag::kPlot});
  Plot* const plot = plots.of(flag::kPlot);
  const std::vector<Output*> files = plots.files();

  Source model_file(model_path);
  const ModelSet models = load_models(model_file);
  const Predictors predictors(models, interval_from(arguments));
  const std::vector<RowStatistics> draws = draws_for(arguments, models),
                                   statistics = statistics_for(arguments, models, draws);
  if (on_grid) {
    tell_of_missing_weights(arguments, predictors);
    if (arguments.has(flag::kAhead)) {
      if (plot != nullptr) plot_ahead(*plot, predictors, steps_ahead(arguments));
      return commit_and_print(files, [&](Output& output) {
        write_ahead(output, table_style(arguments), predictors, steps_ahead(arguments), statistics);
      });
    }
    if (plot != nullptr) plot_grid(*plot, arguments, predictors, draws);
    return commit_and_print(
        files, [&](Output& output) { write_grid(output, arguments, predictors, statistics); });
  }

  Schema schema = models.shared_schema();
  Table table(open_tables(paths), reading_for(models, read_options(arguments)));
  if (arguments.has(flag::kInverse)) {
    std::ignore = models.only("--inverse");
    schema.inputs.clear();
    if (!schema.target_levels.empty()) {  // The column has probabilities.
      schema.target_levels = {};
      schema.target_reading = Reading::number;
    }
  }
  // A gap does not matter where a grid replaces it. But a group may lack any level that fills it.
  for (const std::size_t j : arguments.has(flag::kAverage)
                                 ? InputGrid(arguments, models.first()).scenarios().places
                                 : std::vector<std::size_t>()) {
    if (j < schema.inputs.size() && !schema.inputs[j].fill &&
        (models.names.is_single() || !schema.inputs[j].is_category()))
      schema.inputs[j].fill = Points(models.first().schema, 1)[0][j];
  }
  RowRules rules =
      with_history(rules_to_predict(arguments, predictors, table), table, schema, past_in(models));
  const Dataset dataset(table, std::move(schema), std::move(rules));
  if (!dataset.rules().weight_column) tell_of_missing_weights(arguments, predictors);
  const std::vector<std::string> kept = kept_names(dataset, arguments.texts(flag::kKeep));
  if (arguments.has(flag::kAverage)) {
    const auto averages = averages_of(arguments, predictors, dataset);
    if (plot != nullptr)
      plot_averages(*plot, arguments, models, averages, arguments.text(flag::kDerivative));
    return commit_and_print(
        files, [&](Output& output) { write_averages(output, arguments, models, averages); });
  }
  if (plot != nullptr) plot_fit(*plot, predictors, {{&dataset}}, {}, draws);
  commit_and_print(files, [&](Output& output) {
    if (arguments.has(flag::kInverse))
      return write_inverse(output, table_style(arguments), *predictors[0], dataset, kept);

    if (arguments.text(flag::kPrintPredicted) == "stats")
      return write_scores(output, table_style(arguments), predictors, dataset);
    write_predictions(output, table_style(arguments), predictors, {{&dataset}}, kept, statistics);
  });
}

}  // namespace

Command predict_command() {
  const FlagGroup rows{"Rows", {flag::kGrid, flag::kAt, flag::kAhead, flag::kUnseen}};
  return {"predict",
          "MODEL [DATA...]",
          "Predict each row from a saved model",
          "Columns are matched by name. A row with a missing input keeps its place, with an\n"
          "empty prediction. By default the model's inputs and target are kept beside it.",
          {rows,
           output_flags({flag::kKeep, flag::kInterval, flag::kLevel, flag::kContributions,
                         flag::kDerivative, flag::kAverage, flag::kDifferences, flag::kDraws,
                         flag::kSeed, flag::kInverse, flag::kPrintPredicted}),
           plot_flags({flag::kPlot, flag::kPlotCurve}), reading_flags(), general_flags()},
          {"basisfit predict m.json new.csv --keep id",
           "basisfit predict m.json --grid 200 --interval confidence",
           "basisfit predict m.json houses.csv --average --grid district --differences"},
          run_predict,
          {"--keep", "--interval", "--grid", "--at", "--ahead", "--average", "--print", "--plot"}};
}

}  // namespace basisfit
