#include "cli/tables/average_table.h"

#include <fmt/format.h>
#include <algorithm>
#include <tuple>
#include "cli/flags/grid_flags.h"
#include "cli/flags/output_flags.h"
#include "cli/tables/each_table.h"
#include "cli/tables/prediction_table.h"
#include "model/predict/predictions.h"
#include "support/error.h"
#include "support/messages.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostCompared = 200;

/// Writes the values that a grid gives to its inputs.
using GridCells = std::function<void(std::size_t point, std::size_t first, std::size_t end)>;

/// Within each `run` of means, which differ only in the grid's first input.
void add_differences(RowBatch& rows, std::span<const Quantity> means, std::size_t run,
                     std::size_t inputs, const DeltaMethod& answer_for,
                     const GridCells& add_cells) {
  for (std::size_t first = 0; first < means.size(); first += run) {
    std::vector<std::tuple<std::size_t, std::size_t, Answer>> pairs;
    std::vector<double> p_values;
    for (std::size_t a = first + 1; a < first + run; ++a) {
      for (std::size_t b = first; b < a; ++b)
        p_values.push_back(
            std::get<Answer>(pairs.emplace_back(a, b, answer_for(means[a] - means[b]))).p_value);
    }
    const std::vector<double> adjusted = holm_adjusted(std::move(p_values));
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      const auto& [a, b, answer] = pairs[k];
      add_cells(a, 1, inputs);
      add_cells(a, 0, 1);
      add_cells(b, 0, 1);
      rows.number(answer.estimate).number(answer.std_error).number(answer.t).number(answer.p_value);
      rows.number(adjusted[k]).number(answer.lower).number(answer.upper).end_row();
    }
  }
}

}  // namespace

std::vector<std::optional<Averages>> averages_of(const Arguments& arguments,
                                                 const Predictors& predictors,
                                                 const Dataset& dataset) {
  if (arguments.has(flag::kDifferences) &&
      InputGrid(arguments, predictors.models().first()).run() > kMostCompared)
    throw UsageError(fmt::format("--differences compares {} values at most", kMostCompared),
                     "name some of them, as in --grid COL=A,B");
  std::vector<std::optional<Averages>> all(predictors.models().names.size());
  for (std::size_t fit = 0; fit < all.size(); ++fit) {
    if (predictors[fit] == nullptr) continue;
    all[fit].emplace(*predictors[fit], InputGrid(arguments, predictors[fit]->model()).scenarios(),
                     arguments.text(flag::kDerivative));
  }
  predict_blocks(
      dataset, predictors,
      [&](std::size_t fit, const DesignBlock& block, std::span<const Prediction> predictions) {
        return all[fit].value().add(block, predictions);
      });
  return all;
}

void write_averages(Output& output, const Arguments& arguments, const ModelSet& models,
                    const std::vector<std::optional<Averages>>& all) {
  const bool compares = arguments.has(flag::kDifferences);
  const double level = level_from(arguments);
  const InputGrid grid(arguments, models.first());

  const std::vector<std::size_t> inputs = grid.inputs();
  std::vector<std::string> names = grid.names(),
                           own{arguments.has(flag::kDerivative) ? "derivative" : "prediction",
                               "std_error"};
  if (compares) {
    std::rotate(names.begin(), names.begin() + 1, names.end());
    own = {"versus", "difference", "std_error", "t", "p_value", "p_adjusted"};
  }
  own.insert(own.end(), {"lower", "upper"});

  TableWriter table =
      table_of_fits(output, table_style(arguments), models.names, header_beside(names, own));
  write_each_fit(table, models.names, [&](std::size_t fit, const FitRowsOut& out) {
    if (!all[fit] || (!all[fit]->has_rows() && !models.names.is_single())) return;
    const Model& model = *models.models[fit];

    const std::vector<Quantity> means = all[fit]->means();
    if (all[fit]->has_rows() &&
        std::ranges::any_of(means, [](const Quantity& mean) { return std::isnan(mean.value); }))
      warn(
          "--average: a mean is left empty, as the model cannot predict every row with that value");

    RowBatch rows = out.batch();
    const GridCells add_cells = [&](std::size_t point, std::size_t first, std::size_t end) {
      add_values(rows, model.schema, std::span(inputs).subspan(first, end - first),
                 all[fit]->points()[point]);
    };
    if (compares)
      add_differences(rows, means, InputGrid(arguments, model).run(), inputs.size(),
                      DeltaMethod(model, level), add_cells);
    const std::vector<Answer> answers = compares ? std::vector<Answer>() : all[fit]->answers(level);
    for (std::size_t k = 0; k < answers.size(); ++k) {
      add_cells(k, 0, inputs.size());
      const Answer& answer = answers[k];
      rows.number(answer.estimate)
          .number(answer.std_error)
          .number(answer.lower)
          .number(answer.upper)
          .end_row();
    }
    out.write(std::move(rows));
  });
}

}  // namespace basisfit
