#include <fmt/format.h>

#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/commands/job.h"
#include "cli/flags/data_flags.h"
#include "cli/flags/objective_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/plots/path_plot.h"
#include "cli/tables/path_table.h"
#include "support/messages.h"

namespace basisfit {
namespace {

void run_path(const Arguments& arguments) {
  Job job(arguments, false);
  FitRequest& request = job.request;
  request.wants_paths = true;
  if (!request.objective.is_penalized() && request.sweep.values.empty()) {
    arguments.refuse({flag::kPlot}, "needs a path to draw, and least squares is one point",
                     "add --solver lasso or --solver ridge, or give --degree a list");
    note("least squares has no λ, so this path is one row; --solver lasso or ridge gives more");
  }
  const std::vector<std::string> paths = data_paths(arguments);
  require_distinct(arguments, {flag::kPlot}, paths, {flag::kTest});
  std::optional<Plot> plot;
  if (const auto path = arguments.text(flag::kPlot)) plot.emplace(*path);

  const ManyFits outcome = job.run(paths, {});
  std::vector<Output*> files;
  if (plot) {
    plot_path(*plot, request, outcome);
    files.push_back(&plot->output());
  }
  commit_and_print(files, [&](Output& output) {
    write_path(output, table_style(arguments), request, outcome, arguments.has(flag::kLong));
  });
}

}  // namespace

Command path_command() {
  return {"path",
          "[DATA...]",
          "Print the regularization path, one row per λ",
          fmt::format("{}\nEach λ is solved exactly. DATA may be summaries.", objective_help()),
          fitting_flags(true, output_flags({flag::kLong, flag::kPlot})),
          {"basisfit path houses.csv -y price --solver lasso --standardize --cv 10",
           "basisfit path houses.csv -y price --solver ridge --lambda 1e-3:1e3:50 --long",
           "basisfit path sine.csv --basis poly --degree 0,1,3,9 --cv 10 --plot d.svg"},
          run_path};
}

}  // namespace basisfit
