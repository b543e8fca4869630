#include <fmt/format.h>
#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/flags/estimate_flag.h"
#include "cli/flags/general_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/flags/plot_flags.h"
#include "cli/plots/effects_plot.h"
#include "cli/plots/weights_plot.h"
#include "cli/tables/estimates_table.h"
#include "cli/tables/overview.h"
#include "cli/tables/side_by_side_table.h"
#include "cli/tables/weights_table.h"
#include "model/model_file.h"
#include "support/error.h"

namespace basisfit {
namespace {

/// Those of `fit` that need no more than the model.
Flag show_print_flag() {
  std::vector<std::string> names;
  for (const FitTable& table : fit_tables()) {
    if (!table.needs_rows && !table.needs_paths) names.push_back(table.name);
  }
  return flag_listing("--print", "TABLE", std::move(names))
      .with_help("weights (default in a pipe), stats, inputs, parts, effects, covariance");
}

void check_show_flags(const Arguments& arguments, const FitTable& table) {
  const std::vector<Flag> of_weights = fit_table("weights").flags;
  arguments.exclude(flag::kEstimate, {show_print_flag()});
  arguments.exclude(flag::kEstimate, {flag::kNonzero});
  arguments.exclude(flag::kExp, {flag::kPlot, flag::kJointly});
  if (!arguments.has(flag::kEstimate)) arguments.refuse({flag::kJointly}, "needs --estimate");
  if (table.name != "weights") arguments.refuse(of_weights, "needs --print weights");
  if (table.name != "weights" && table.name != "effects" && !arguments.has(flag::kPlotEffects) &&
      !arguments.has(flag::kPlot))
    arguments.refuse({flag::kLevel}, "needs --print weights or effects");
  for (const std::string& path : arguments.operands) {
    if (extension_of(path) == ".csv")
      throw UsageError("show takes models, and no data",
                       "basisfit predict MODEL DATA --print stats scores one on rows");
  }
  if (arguments.operands.size() == 1) return;
  arguments.refuse({flag::kExp, flag::kJointly}, "takes one model");
  arguments.refuse({flag::kPlotEffects}, "takes one model", "--plot draws the weights of several");
  if (table.name != "weights" && table.name != "stats")
    throw UsageError(fmt::format("--print {} takes one model", table.name),
                     "several models go side by side with --print weights or stats, or --estimate");
}

void run_show(const Arguments& arguments) {
  model_operand(arguments);
  const FitTable table = fit_table(arguments.text(show_print_flag()).value_or("weights"));
  check_show_flags(arguments, table);
  require_distinct(arguments, {flag::kPlot, flag::kPlotEffects}, arguments.operands);
  Plots plots(arguments, {flag::kPlot, flag::kPlotEffects});

  std::vector<ModelSet> sets;
  for (const std::string& path : arguments.operands) {
    Source source(path);
    sets.push_back(load_models(source));
  }
  const std::vector<std::string> names = names_of_files(arguments.operands);
  std::vector<WeightExpression> expressions;
  for (const std::string& text : arguments.texts(flag::kEstimate))
    expressions.emplace_back(text, sets);
  const FinishedFits results{arguments, sets.front()};
  table.check(results);
  if (Plot* plot = plots.of(flag::kPlot)) plot_weights(*plot, sets, names, level_from(arguments));
  if (Plot* plot = plots.of(flag::kPlotEffects))
    plot_effects(*plot, sets.front(), level_from(arguments));

  const TableStyle style = table_style(arguments);
  const bool only_nonzero = arguments.has(flag::kNonzero);
  commit_and_print(plots.files(), [&](Output& output) {
    if (sets.size() > 1) {
      return write_side_by_side(output, style, sets, names,
                                !expressions.empty()    ? estimates_compared(expressions)
                                : table.name == "stats" ? statistics_compared()
                                                        : weights_compared(only_nonzero));
    }
    if (!expressions.empty()) return write_estimates(output, arguments, sets.front(), expressions);
    const bool describes = format_of(output, style) == Format::table &&
                           !arguments.has(show_print_flag()) && !only_nonzero &&
                           !arguments.has(flag::kExp);
    (describes ? write_description : table.write)(output, style, results);
  });
}

}  // namespace

Command show_command() {
  std::vector<Flag> flags{show_print_flag(), flag::kEstimate, flag::kJointly, flag::kLevel};
  for (const Flag& flag : fit_table("weights").flags) flags.push_back(flag);
  return {"show",
          "MODEL...",
          "Describe a saved model, or several side by side",
          "At a terminal: its formula, solver, parts and scores. In a pipe: its weights.",
          {output_flags(std::move(flags)),
           plot_flags({flag::kPlot.with_help("Draw the weights with their intervals"),
                       flag::kPlotEffects}),
           general_flags()},
          {"basisfit show m.json --plot-effects effects.png",
           "basisfit show m.json --estimate '-x/(2*`x^2`)'",
           "basisfit show small.json large.json --format latex"},
          run_show,
          {"--print", "--estimate", "--format", "--plot", "--plot-effects"}};
}

}  // namespace basisfit
