#include "cli/tables/weights_table.h"

#include "cli/flags/output_flags.h"
#include "cli/tables/each_table.h"
#include "inference/weight_tests.h"
#include "model/covariance_root.h"

namespace basisfit {

namespace {

/// A model of the first release records none, but its uncertainty tells.
FitRecord::Errors errors_of(const Model& model) {
  if (model.record) return model.record->errors;
  if (!model.uncertainty) return FitRecord::Errors::none;
  return model.uncertainty->freedom ? FitRecord::Errors::sampling : FitRecord::Errors::posterior;
}

ModelSink start_weights(Output& output, const TableStyle& style, const FinishedFits& results) {
  const bool only_nonzero = results.arguments.has(flag::kNonzero),
             gives_ratios = results.arguments.has(flag::kExp);
  const bool has_errors = errors_of(results.models.first()) != FitRecord::Errors::none;
  const bool has_tests = errors_of(results.models.first()) == FitRecord::Errors::sampling;
  std::vector<std::string> header{"term", gives_ratios ? "ratio" : "weight"};
  if (has_errors) header.emplace_back("std_error");
  if (has_tests) header.insert(header.end(), {"t", "p_value"});
  if (has_errors) header.insert(header.end(), {"lower", "upper"});
  const double level = level_from(results.arguments);
  const ModelSet& models = results.models;
  const std::vector<std::string> first_names = models.first().printed_names();

  return table_of_models(
      output, style, models.names, header, [=, &models](const Model& model, const FitRowsOut& out) {
        // The fits have the same terms, unless each has chosen its parts, degree or count.
        const bool differs = !models.has_first_terms(model);
        const auto own_names = differs ? model.printed_names() : std::vector<std::string>();
        const std::vector<std::string>& names = differs ? own_names : first_names;
        const std::vector<Answer> answers = test_weights(model, printed_errors(model), level);
        RowBatch rows = out.batch();
        const std::size_t first_term = model.first_printed();
        for (std::size_t j = first_term; j < model.weights.size(); ++j) {
          if (only_nonzero && model.weights[j] == 0 && j > 0) continue;
          const Answer shown = gives_ratios ? answers[j].exponentiated() : answers[j];
          rows.text(names[j - first_term]).number(shown.estimate);
          if (has_errors) rows.number(shown.std_error);
          if (has_tests) rows.number(shown.t).number(shown.p_value);
          if (has_errors) rows.number(shown.lower).number(shown.upper);
          rows.end_row();
        }
        out.write(std::move(rows));
      });
}

}  // namespace

FitTable weights_table() {
  return {.name = "weights",
          .help = "The weights",
          .write = write_from_start<start_weights>,
          .flags = {flag::kNonzero, flag::kExp},
          .shows_errors = true,
          .start = start_weights};
}

}  // namespace basisfit
