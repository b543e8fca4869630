#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/flags/data_flags.h"
#include "cli/flags/general_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/flags/reading_flags.h"
#include "cli/tables/prediction_table.h"
#include "fit/prepared_data.h"
#include "model/model_file.h"
#include "model/predictions.h"
#include "support/text.h"
#include "table/dates.h"

namespace basisfit {
namespace flag {
const Flag kGrid{"--grid", "[FROM:TO:]N", "N even values of the one input, not DATA"};
const Flag kAhead{"--ahead", "N", "The next N steps of a series, not DATA"};
}  // namespace flag

namespace {

/// "FROM:TO". A time has colons of its own, so each colon is tried.
std::optional<Extent> ends_in(std::string_view text, const Input& input) {
  const auto read = input.reading == Reading::date ? parse_iso_date : typed_number;
  for (auto colon = text.find(':'); colon != text.npos; colon = text.find(':', colon + 1)) {
    const auto from = read(text.substr(0, colon));
    const auto to = read(text.substr(colon + 1));
    if (from && to && std::isfinite(*from) && std::isfinite(*to)) return Extent{*from, *to};
  }
  return {};
}

std::vector<double> grid_from(const Arguments& arguments, const Schema& schema) {
  constexpr std::uint64_t kMostPoints = 10'000'000;
  const Input* input = sole_number_input(schema);
  if (input == nullptr) {
    throw UsageError(
        fmt::format("--grid needs a model of one numeric input, and this one has {}",
                    read_inputs(schema).size() == 1 ? "a category"
                                                    : counted(read_inputs(schema).size(), "input")),
        "give a file with the points to predict at");
  }
  const std::string text = *arguments.text(flag::kGrid);
  const std::size_t colon = text.rfind(':');
  const auto count = typed_whole(text.substr(colon + 1), 2, kMostPoints);
  const auto ends = colon == text.npos ? input->extent : ends_in(text.substr(0, colon), *input);
  if (!count || !ends) {
    arguments.reject(flag::kGrid, fmt::format("N or FROM:TO:N, with N from 2 to {}", kMostPoints),
                     input->reading == Reading::date ? "for example 2024-01-01:2024-12-31:366"
                                                     : "for example 200, or 0:1:200");
  }
  if (input->positive && std::min(ends->low, ends->high) <= 0) {
    arguments.reject(flag::kGrid, "above 0, as the model's logarithm needs");
  }
  return evenly_spaced(ends->low, ends->high, *count);
}

std::vector<double> times_ahead(const Arguments& arguments, const Model& model) {
  constexpr std::uint64_t kMostSteps = 1'000'000;
  const std::uint64_t steps = *arguments.whole(flag::kAhead, 1, kMostSteps);
  if (!model.timeline || model.timeline->spacing.step == 0) {
    throw UsageError("--ahead needs a model of a series, and this one records no steps in time",
                     "fit it with --time COL");
  }
  const Input* input = sole_number_input(model.schema);
  if (input == nullptr || input->name != model.timeline->column) {
    throw UsageError(fmt::format("--ahead needs a model whose only input is its time, {}",
                                 in_quotes(model.timeline->column)),
                     "give a file with the future rows");
  }
  return model.timeline->ahead(steps);
}

void predict_files(const Arguments& arguments, const std::vector<std::string>& paths,
                   const Predictor& predictor, Output& output) {
  const Schema& schema = predictor.model().schema;
  Table table(open_tables(paths), reading_for(schema, read_options(arguments)));
  RowRules rules;
  rules.purpose = Purpose::predict;
  rules.unseen = arguments.choice(flag::kUnseen).value_or(Unseen::error);
  if (const auto& interval = predictor.interval()) {
    const std::optional<Timeline>& timeline = predictor.model().timeline;
    if (interval->of == Interval::Of::prediction) rules.error_column = schema.error_column;
    if (interval->of == Interval::Of::conformal && timeline) rules.time_column = timeline->column;
  }
  for (const auto& column : {rules.error_column, rules.time_column}) {
    if (!column || table.named(*column)) continue;
    throw Error(fmt::format("{}: there is no column {}, which this interval needs", table.name(),
                            in_quotes(*column)),
                rules.error_column
                    ? "add each row's standard deviation, or use --interval confidence"
                    : "add each row's time");
  }
  const Dataset dataset(table, schema, rules);
  write_predictions(output, table_style(arguments), predictor, {{&dataset}},
                    kept_names(dataset, arguments.texts(flag::kKeep)));
}

void run_predict(const Arguments& arguments) {
  if (arguments.operands.empty()) {
    throw UsageError("predict needs a model: basisfit predict MODEL [DATA...]",
                     "basisfit fit --save-model FILE writes one");
  }
  if (!arguments.has(flag::kInterval)) arguments.refuse({flag::kLevel}, "needs --interval");
  const std::optional<Interval> interval = interval_from(arguments);
  const Flag& points = arguments.has(flag::kAhead) ? flag::kAhead : flag::kGrid;
  const bool on_grid = arguments.has(points);
  if (on_grid) {
    if (arguments.operands.size() > 1) throw UsageError(points.name() + " takes the place of DATA");
    arguments.exclude(flag::kAhead, {flag::kGrid});
    arguments.exclude(points, {flag::kKeep, flag::kUnseen});
    arguments.exclude(points, reading_flags().flags);
  }
  const std::vector<std::string> paths =
      on_grid ? std::vector<std::string>() : data_paths(arguments, 1);
  std::vector<std::string> inputs = paths;
  inputs.push_back(arguments.operands.front());
  require_distinct(arguments, {}, inputs);

  Source model_file(arguments.operands.front());
  const Model model = load_model(model_file);
  const Predictor predictor(model, interval);
  Output output("-");
  if (on_grid) {
    write_grid(output, table_style(arguments), predictor,
               arguments.has(flag::kAhead) ? times_ahead(arguments, model)
                                           : grid_from(arguments, model.schema),
               points.name());
  } else {
    predict_files(arguments, paths, predictor, output);
  }
  output.commit();
}

}  // namespace

Command predict_command() {
  const FlagGroup rows{"Rows", {flag::kGrid, flag::kAhead, flag::kUnseen}};
  return {"predict",
          "MODEL [DATA...]",
          "Predict each row from a saved model",
          "Columns are matched by name. A row with a missing input keeps its place, with an\n"
          "empty prediction. By default the model's inputs and target are kept beside it.",
          {rows, output_flags({flag::kKeep, flag::kInterval, flag::kLevel}), reading_flags(),
           general_flags()},
          {"basisfit predict m.json new.csv --keep id",
           "basisfit predict m.json --grid 200 --interval confidence"},
          run_predict};
}

}  // namespace basisfit
