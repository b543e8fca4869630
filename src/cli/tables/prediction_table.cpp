#include "cli/tables/prediction_table.h"

#include <algorithm>
#include <set>

#include "dataset/columns.h"
#include "model/predict/predictions.h"
#include "table/dates.h"

namespace basisfit {
namespace {

/// With several targets, each of these columns comes once for each, as prediction_sales.
std::vector<std::string> prediction_columns(const Predictors& predictors, const FieldMap& fields,
                                            bool marks_sets,
                                            std::span<const RowStatistics> statistics) {
  const std::vector<std::string>& targets = predictors.models().names.targets;
  std::vector<std::string> columns;
  if (marks_sets) columns.emplace_back("set");
  const auto fullest = std::ranges::max_element(
      statistics, {}, [](const RowStatistics& one) { return one.names.size(); });
  for (std::size_t target = 0; target < targets.size(); ++target) {
    std::vector<std::string> own{"prediction"};
    if (predictors.interval()) own.insert(own.end(), {"lower", "upper"});
    if (fields.targets[target]) own.emplace_back("residual");
    if (!statistics.empty()) own.insert(own.end(), fullest->names.begin(), fullest->names.end());
    for (const std::string& name : own)
      columns.push_back(targets.size() == 1 ? name : name + "_" + targets[target]);
  }
  return columns;
}

void write_rows(TableWriter& table, const Predictors& predictors, const Dataset& dataset,
                const std::vector<std::string>& kept, bool marks_sets,
                std::span<const RowStatistics> statistics) {
  // A test file may lack a kept column.
  std::vector<Field> extra;
  std::vector<std::optional<std::size_t>> fields;
  for (const std::string& name : kept) {
    fields.emplace_back();
    if (const auto column = dataset.table().named(name)) {
      fields.back() = dataset.field_map().fields.size() + extra.size();
      extra.push_back({*column, Reading::verbatim});
    }
  }
  const auto format = [&](const Batch& batch, std::span<const PredictedBatch> by_target,
                          auto) -> Collect {
    const Block& block = *batch.block;
    RowBatch rows = table.batch();
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (const auto& field : fields) {
        rows.copied(field ? block.text(row, *field) : std::string_view());
      }
      if (const Role role = batch.keys[row].role; marks_sets) {
        rows.copied(role == Role::left_out ? "" : (role == Role::test ? "test" : "train"));
      }
      for (std::size_t target = 0; target < by_target.size(); ++target) {
        const auto& [predictions, more] = by_target[target];
        const Prediction shown = predictions[row].as_reported();
        rows.number(shown.value);
        if (predictors.interval()) rows.number(shown.lower).number(shown.upper);
        if (dataset.field_map().targets[target])
          rows.number(batch.target(row, target) - shown.value);
        for (arma::uword j = 0; j < more.n_cols; ++j) rows.number(more.at(row, j));
      }
      rows.end_row();
    }
    return [&table, rows = std::move(rows)]() mutable { table.write(std::move(rows)); };
  };
  predict_rows(dataset, predictors, extra, statistics, format);
}

}  // namespace

std::vector<RowStatistics> robust_weights_of(const FinishedFits& results) {
  std::vector<RowStatistics> all;
  for (const auto& one : results.fits->results)
    all.push_back(one ? one->fit->robust_weights : RowStatistics());
  return all;
}

std::vector<std::string> kept_in_fit(const FinishedFits& results) {
  return kept_names(results.data->dataset(), results.arguments.texts(flag::kKeep));
}

void add_value(RowBatch& row, const Input& input, double value, double utc_offset) {
  if (!std::isnan(value) && input.is_category()) {
    row.text(input.levels[static_cast<std::size_t>(value)]);
  } else if (!std::isnan(value) && input.reading == Reading::date) {
    row.text(iso_date(value, utc_offset));
  } else {
    row.number(value);
  }
}

void add_values(RowBatch& row, const Schema& schema, std::span<const std::size_t> inputs,
                const double* point) {
  for (const std::size_t j : inputs)
    add_value(row, schema.inputs[j], point[j],
              schema.inputs[j].utc_offset ? point[offset_place(schema, j)] : 0);
}

PredictedRows rows_of(const FinishedFits& results) {
  PredictedRows rows{{&results.data->dataset()}, results.data->dataset().has_test_set()};
  if (const Dataset* test = results.data->dataset().test_file()) rows.datasets.push_back(test);
  return rows;
}

std::vector<std::string> kept_names(const Dataset& dataset, const std::vector<std::string>& keep) {
  const Table& table = dataset.table();
  std::vector<std::size_t> columns;
  if (keep.empty()) {
    const FieldMap& field_map = dataset.field_map();
    columns = table.row_labels();
    std::set<std::size_t> seen(columns.begin(), columns.end());
    std::vector<std::size_t> fields = field_map.groups;
    fields.insert(fields.end(), field_map.series.begin(), field_map.series.end());
    for (std::size_t j = 0; j < dataset.schema().inputs.size(); ++j) fields.push_back(j);
    for (const std::optional<std::size_t>& target : field_map.targets) {
      if (target) fields.push_back(*target);
    }
    for (const std::size_t field : fields) {
      const std::size_t column = field_map.fields[field].column;
      if (seen.insert(column).second) columns.push_back(column);
    }
  } else if (!keeps_nothing(keep)) {
    columns = find_columns(table, keep);
  }
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::size_t column : columns) names.push_back(table.names()[column]);
  return names;
}

std::vector<Field> kept_fields(const Dataset& dataset, const std::vector<std::string>& kept) {
  std::vector<Field> fields;
  fields.reserve(kept.size());
  for (const std::string& name : kept)
    fields.push_back({dataset.table().find(name), Reading::verbatim});
  return fields;
}

std::vector<std::string> header_beside(std::vector<std::string> kept,
                                       const std::vector<std::string>& own) {
  for (std::string& name : kept) {
    if (std::ranges::count(own, name) > 0) name += "_data";
  }
  kept.insert(kept.end(), own.begin(), own.end());
  return kept;
}

void write_predictions(Output& output, const TableStyle& style, const Predictors& predictors,
                       const PredictedRows& rows, const std::vector<std::string>& kept,
                       std::span<const RowStatistics> statistics) {
  TableWriter table(
      output,
      header_beside(kept, prediction_columns(predictors, rows.datasets.front()->field_map(),
                                             rows.marks_sets, statistics)),
      style);
  for (const Dataset* dataset : rows.datasets)
    write_rows(table, predictors, *dataset, kept, rows.marks_sets, statistics);
  table.finish();
}

FitTable prediction_table() {
  const auto write = [](Output& output, const TableStyle& style, const FinishedFits& results) {
    write_predictions(output, style, *results.predictors, rows_of(results), kept_in_fit(results),
                      robust_weights_of(results));
  };
  return {.name = "predictions",
          .help = "A prediction for each row",
          .write = write,
          .flags = {flag::kKeep},
          .needs_rows = true,
          .check = [](const FinishedFits& results) { kept_in_fit(results); }};
}

}  // namespace basisfit
