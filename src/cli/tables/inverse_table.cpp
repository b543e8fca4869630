#include "cli/tables/inverse_table.h"

#include <fmt/format.h>

#include <map>

#include "model/explain/inverse.h"
#include "support/messages.h"
#include "support/text.h"

namespace basisfit {

void write_inverse(Output& output, const TableStyle& style, const Predictor& predictor,
                   const Dataset& dataset, const std::vector<std::string>& kept) {
  const Inverse inverse(predictor);
  const Input& input = predictor.model().schema.inputs.front();
  if (!dataset.field_map().target) {
    throw Error(fmt::format("{}: there is no column {}, from which --inverse finds {}",
                            dataset.table().name(), in_quotes(dataset.schema().target),
                            in_quotes(input.name)));
  }
  std::vector<std::string> own{"estimate"};
  if (predictor.interval()) own.insert(own.end(), {"lower", "upper"});
  TableWriter table(output, header_beside(kept, own), style);
  const std::vector<Field> extra = kept_fields(dataset, kept);
  std::map<std::string, std::uint64_t> doubts;
  const auto work = [&](const Batch& batch) -> Collect {
    arma::vec values(batch.rows()), errors(batch.rows());
    for (std::size_t row = 0; row < batch.rows(); ++row)
      std::tie(values[row], errors[row]) = std::pair(batch.target(row), relative_error(batch, row));
    const std::vector<Inverse::Solution> solutions = inverse.solve(values, errors);
    RowBatch rows = table.batch();
    std::vector<const char*> own_doubts;
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (std::size_t field = dataset.field_map().fields.size(); field < batch.block->width;
           ++field)
        rows.copied(batch.block->text(row, field));
      const auto& [estimate, lower, upper, count] = solutions[row];
      add_value(rows, input, estimate);
      if (predictor.interval()) {
        add_value(rows, input, lower);
        add_value(rows, input, upper);
      }
      rows.end_row();
      if (count == 0 && !std::isnan(values[row]))
        own_doubts.push_back(
            "without an estimate, as no input in the training range gives that value");
      if (count > 1) own_doubts.push_back("without an estimate, as several inputs give that value");
      if (count == 1 && predictor.interval() && std::isnan(lower + upper))
        own_doubts.push_back(batch.field_map->error && std::isnan(errors[row])
                                 ? "without an interval, for lack of a standard deviation"
                                 : "without a bound, as the interval runs past the training range");
    }
    return [&, rows = std::move(rows), own_doubts]() mutable {
      table.write(std::move(rows));
      for (const char* doubt : own_doubts) ++doubts[doubt];
    };
  };
  dataset.scan({.work = work, .extra_fields = extra});
  for (const auto& [doubt, count] : doubts)
    warn(fmt::format("{}: {} {}", dataset.table().name(), counted(count, "row"), doubt));
  table.finish();
}

}  // namespace basisfit
