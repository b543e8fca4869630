#include "cli/tables/overview.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "cli/tables/inputs_table.h"
#include "cli/tables/statistics_table.h"
#include "model/explain/input_parts.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// The models of the first few fits that did not fail.
ModelSet first_few(const ModelSet& models, std::size_t most) {
  std::vector<std::shared_ptr<const Model>> some(models.models.size());
  for (std::size_t fit = 0; fit < some.size() && most > 0; ++fit) {
    if (models.models[fit] == nullptr) continue;
    some[fit] = std::shared_ptr<const Model>(std::shared_ptr<void>(), models.models[fit]);
    --most;
  }
  return {models.names, some};
}

}  // namespace

void write_overview(Output& output, const TableStyle& style, const FinishedFits& results,
                    const FitTable& usual) {
  constexpr std::size_t kMostFitsShown = 5, kMostInputsShown = 15;
  const ModelSet shown = first_few(results.models, kMostFitsShown);
  const Basis& basis = shown.first().basis;
  const auto is_given = [&](const Flag& flag) { return results.arguments.has(flag); };
  const bool asks_for_weights = std::ranges::any_of(usual.flags, is_given);
  std::string more;
  if (has_many_parts(basis) && !asks_for_weights) {
    if (const std::size_t rest = write_inputs(output, style, shown, kMostInputsShown); rest > 0)
      output.write(fmt::format("and {} more\n", rest));
    more = "--print inputs, parts or weights lists them all, and --plot-effects FILE draws them.\n";
  } else if (basis.has_priors() && !asks_for_weights) {
    fit_table("parts").write(output, style, {results.arguments, shown});
    more = "--plot-effects FILE draws the parts, and --print weights lists their terms.\n";
  } else {
    usual.write(output, style, {results.arguments, shown});
  }
  output.write("\n");
  write_main_statistics(output, style, shown);
  if (shown.names.size() > kMostFitsShown)
    more += fmt::format("These are the first {} of {} fits; --print {} shows all.\n",
                        kMostFitsShown, shown.names.size(), usual.name);
  output.write(more);
}

void write_description(Output& output, const TableStyle& style, const FinishedFits& results) {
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
  output.write(fmt::format("formula  {}\n", escaped(record.formula)));
  if (record.solver != "ols" || !loss.reweighs())
    output.write(fmt::format("solver   {}\n", escaped(record.solver)));
  if (!record.flags.empty())
    output.write(
        fmt::format("flags    {}\n", escaped(fmt::format("{}", fmt::join(record.flags, " ")))));
  output.write("\n");
  write_overview(output, style, results, fit_table("parts"));
}

}  // namespace basisfit
