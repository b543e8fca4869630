#include <fmt/format.h>

#include "cli/commands/command.h"
#include "cli/commands/files.h"
#include "cli/commands/job.h"
#include "cli/flags/data_flags.h"
#include "cli/flags/objective_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/flags/plot_flags.h"
#include "cli/plots/path_fits_plot.h"
#include "cli/plots/path_plot.h"
#include "cli/tables/path_table.h"
#include "support/messages.h"

namespace basisfit {
namespace {

void run_path(const Arguments& arguments) {
  Job job(arguments, false);
  FitRequest& request = job.request;
  request.wants_paths = true;
  request.wants_path_models = arguments.has(flag::kPlotFits);
  if (!request.objective.is_penalized() && request.sweep.values.empty()) {
    arguments.refuse({flag::kPlot}, "needs a path to draw, and least squares is one point",
                     "add --solver lasso or --solver ridge, or give --degree a list");
    note("least squares has no λ, so this path is one row; --solver lasso or ridge gives more");
  }
  const std::vector<std::string> paths = data_paths(arguments);
  const std::vector<Flag> pictures{flag::kPlotFits, flag::kPlot};
  require_distinct(arguments, pictures, paths, {flag::kTest});
  Plots plots(arguments, pictures);

  const ManyFits outcome =
      job.run(paths, request.wants_path_models ? std::vector{flag::kPlotFits.name()}
                                               : std::vector<std::string>());
  if (Plot* plot = plots.of(flag::kPlot)) plot_path(*plot, request, outcome);
  if (Plot* plot = plots.of(flag::kPlotFits))
    plot_path_fits(*plot, request, outcome, job.data()->dataset());
  commit_and_print(plots.files(), [&](Output& output) {
    write_path(output, table_style(arguments), request, outcome, arguments.has(flag::kLong));
  });
}

}  // namespace

Command path_command() {
  return {"path",
          "[DATA...]",
          "Print the regularization path, one row per λ",
          fmt::format("{}\nEach λ is solved exactly. DATA may be summaries.", objective_help()),
          fitting_flags(true, output_flags({flag::kLong}),
                        plot_flags({flag::kPlot, flag::kPlotFits, flag::kPlotCurve})),
          {"basisfit path houses.csv -y price --solver lasso --standardize --cv 10",
           "basisfit path houses.csv -y price --solver ridge --lambda 1e-3:1e3:50 --long",
           "basisfit path sine.csv --basis poly --degree 0:9 --cv 10 --plot d.svg"},
          run_path,
          {"--target", "--inputs", "--basis", "--solver", "--lambda", "--standardize", "--cv",
           "--plot", "--plot-fits"}};
}

}  // namespace basisfit
