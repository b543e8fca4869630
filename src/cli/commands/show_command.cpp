#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/flags/general_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/plots/effects_plot.h"
#include "cli/tables/statistics_table.h"
#include "model/model_file.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// Those of `fit` that need no more than the model.
std::vector<FitTable> tables_of_a_model() {
  std::vector<FitTable> tables = fit_tables();
  std::erase_if(tables,
                [](const FitTable& table) { return table.needs_rows || table.needs_paths; });
  return tables;
}

Flag show_print_flag() {
  std::vector<std::string> names;
  for (const FitTable& table : tables_of_a_model()) names.push_back(table.name);
  return flag_listing("--print", "TABLE", std::move(names))
      .with_help("weights (default in a pipe), stats, parts, effects, covariance");
}

void write_overview(Output& output, const TableStyle& style, const FinishedFits& results) {
  const ModelSet& models = results.models;
  const Model& model = models.first();
  const std::vector<std::string> targets =
      models.names.is_single() ? std::vector{model.schema.target} : models.names.targets;
  output.write(fmt::format("target   {}{}\n", listed(targets),
                           model.schema.log_target ? ", in logarithms" : ""));
  const Loss& loss = *model.schema.loss;
  if (loss.quantile) output.write(fmt::format("quantile {}\n", *loss.quantile));
  if (loss.family != nullptr) output.write(fmt::format("family   {}\n", loss.name));
  if (!model.record) {
    output.write(
        "An earlier release saved this model, without its formula, solver, scores and parts.\n\n");
    return fit_table("weights").write(output, style, results);
  }
  const FitRecord& record = *model.record;
  output.write(
      fmt::format("formula  {}\nsolver   {}\n", escaped(record.formula), escaped(record.solver)));
  if (!record.flags.empty())
    output.write(
        fmt::format("flags    {}\n", escaped(fmt::format("{}", fmt::join(record.flags, " ")))));
  constexpr std::size_t kMostFitsShown = 3;
  std::size_t shown = 0;
  std::vector<std::shared_ptr<const Model>> some(models.models.size());
  for (std::size_t fit = 0; fit < some.size() && shown < kMostFitsShown; ++fit) {
    if (models.models[fit] == nullptr) continue;
    some[fit] = std::make_shared<Model>(*models.models[fit]);
    ++shown;
  }
  const ModelSet first{models.names, some};
  if (some.size() > shown && shown == kMostFitsShown)
    output.write(fmt::format("fits     {}, of which the first {} follow; --print shows all\n",
                             some.size(), shown));
  output.write("\n");
  fit_table("parts").write(output, style, {results.arguments, first});
  output.write("\n");
  write_main_statistics(output, style, first);
}

void run_show(const Arguments& arguments) {
  const std::string path = model_operand(arguments);
  if (arguments.operands.size() > 1)
    throw UsageError("show takes one model, and no data",
                     "basisfit predict MODEL DATA --print stats scores it on rows");
  require_distinct(arguments, {flag::kPlotEffects}, {path});
  const FitTable table = fit_table(arguments.text(show_print_flag()).value_or("weights"));
  if (table.name != "weights")
    arguments.refuse(fit_table("weights").flags, "needs --print weights");
  if (table.name != "weights" && table.name != "effects" && !arguments.has(flag::kPlotEffects))
    arguments.refuse({flag::kLevel}, "needs --print weights or effects");
  std::optional<Plot> plot;
  std::vector<Output*> files;
  if (const auto file = arguments.text(flag::kPlotEffects))
    files.push_back(&plot.emplace(*file).output());

  Source source(path);
  const ModelSet models = load_models(source);
  const FinishedFits results{arguments, models};
  table.check(results);
  if (plot) plot_effects(*plot, models, level_from(arguments));
  const TableStyle style = table_style(arguments);
  commit_and_print(files, [&](Output& output) {
    const bool is_read_by_a_person =
        style.format.value_or(output.is_terminal() ? Format::table : Format::csv) == Format::table;
    (is_read_by_a_person && !arguments.has(show_print_flag()) ? write_overview : table.write)(
        output, style, results);
  });
}

}  // namespace

Command show_command() {
  std::vector<Flag> flags{show_print_flag(), flag::kPlotEffects, flag::kLevel};
  for (const Flag& flag : fit_table("weights").flags) flags.push_back(flag);
  return {"show",
          "MODEL",
          "Describe a saved model",
          "At a terminal: its formula, solver, parts and scores. In a pipe: its weights.",
          {output_flags(std::move(flags)), general_flags()},
          {"basisfit show m.json --plot-effects effects.png", "basisfit show m.json --print parts"},
          run_show};
}

}  // namespace basisfit
