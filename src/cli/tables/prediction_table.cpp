#include "cli/tables/prediction_table.h"

#include <algorithm>
#include <set>

#include "dataset/columns.h"
#include "model/predictions.h"
#include "table/dates.h"

namespace basisfit {
namespace {

/// A kept column gives way to one of the table's own that has its name.
std::vector<std::string> prediction_header(std::vector<std::string> kept,
                                           const Predictor& predictor, bool marks_sets,
                                           bool has_target,
                                           const std::vector<std::string>& more = {}) {
  std::vector<std::string> own{"prediction"};
  if (marks_sets) own.insert(own.begin(), "set");
  if (predictor.interval()) own.insert(own.end(), {"lower", "upper"});
  if (has_target) own.emplace_back("residual");
  own.insert(own.end(), more.begin(), more.end());
  for (std::string& name : kept) {
    if (std::ranges::count(own, name) > 0) name += "_data";
  }
  kept.insert(kept.end(), own.begin(), own.end());
  return kept;
}

void add_prediction(RowBatch& row, const Predictor& predictor, const Prediction& prediction) {
  row.number(prediction.value);
  if (predictor.interval()) row.number(prediction.lower).number(prediction.upper);
}

void write_rows(TableWriter& table, const Predictor& predictor, const Dataset& dataset,
                const std::vector<std::string>& kept, bool marks_sets,
                const RowStatistics& statistics) {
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
  const auto format = [&](const Batch& batch, std::span<const Prediction> predictions,
                          const arma::mat& more) -> Collect {
    const Block& block = *batch.block;
    RowBatch rows = table.batch();
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (const auto& field : fields) {
        rows.copied(field ? block.texts[*field][static_cast<std::size_t>(block.row(row)[*field])]
                          : std::string_view());
      }
      if (const Role role = batch.keys[row].role; marks_sets) {
        rows.copied(role == Role::left_out ? "" : (role == Role::test ? "test" : "train"));
      }
      add_prediction(rows, predictor, predictions[row]);
      if (dataset.field_map().target) rows.number(batch.target(row) - predictions[row].value);
      for (arma::uword j = 0; j < more.n_cols; ++j) rows.number(more.at(row, j));
      rows.end_row();
    }
    return [&table, rows = std::move(rows)]() mutable { table.write(std::move(rows)); };
  };
  predict_rows(dataset, predictor, extra, statistics, format);
}

}  // namespace

std::vector<std::string> kept_in_fit(const FinishedFit& results) {
  return kept_names(results.data->dataset(), results.arguments.texts(flag::kKeep));
}

void add_value(RowBatch& row, const Input& input, double value) {
  if (input.is_category()) {
    row.text(input.levels[static_cast<std::size_t>(value)]);
  } else if (input.reading == Reading::date) {
    row.text(iso_date(value));
  } else {
    row.number(value);
  }
}

PredictedRows rows_of(const FinishedFit& results) {
  PredictedRows rows{{&results.data->dataset()}, results.fit.statistics.test_mse.has_value()};
  if (const Dataset* test = results.data->test_file()) rows.datasets.push_back(test);
  return rows;
}

std::vector<std::string> kept_names(const Dataset& dataset, const std::vector<std::string>& keep) {
  const Table& table = dataset.table();
  std::vector<std::size_t> columns;
  if (keep.empty()) {
    const FieldMap& field_map = dataset.field_map();
    if (table.row_labels()) columns.push_back(*table.row_labels());
    std::set<std::size_t> seen;
    const std::size_t count = dataset.schema().inputs.size() + (field_map.target ? 1 : 0);
    for (std::size_t field = 0; field < count; ++field) {
      const std::size_t column = field_map.fields[field].column;
      if (seen.insert(column).second && column != table.row_labels()) columns.push_back(column);
    }
  } else if (keep != std::vector<std::string>{"none"}) {
    columns = find_columns(table, keep);
  }
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::size_t column : columns) names.push_back(table.names()[column]);
  return names;
}

void write_predictions(Output& output, const TableStyle& style, const Predictor& predictor,
                       const PredictedRows& rows, const std::vector<std::string>& kept,
                       const RowStatistics& statistics) {
  const Dataset& first = *rows.datasets.front();
  TableWriter table(output,
                    prediction_header(kept, predictor, rows.marks_sets,
                                      first.field_map().target.has_value(), statistics.names),
                    style);
  for (const Dataset* dataset : rows.datasets) {
    write_rows(table, predictor, *dataset, kept, rows.marks_sets, statistics);
  }
  table.finish();
}

void write_grid(Output& output, const TableStyle& style, const Predictor& predictor,
                const std::vector<double>& grid, const std::string& flag) {
  const Input& input = predictor.model().schema.inputs.front();
  TableWriter table(output, prediction_header({input.name}, predictor, false, false), style);
  predict_grid(predictor, grid, flag, [&](double x, const Prediction& prediction) {
    RowBatch row = table.batch();
    add_value(row, input, x);
    add_prediction(row, predictor, prediction);
    row.end_row();
    table.write(std::move(row));
  });
  table.finish();
}

FitTable prediction_table() {
  const auto write = [](Output& output, const TableStyle& style, const FinishedFit& results) {
    write_predictions(output, style, results.predictor, rows_of(results), kept_in_fit(results));
  };
  return {.name = "predictions",
          .help = "A prediction for each row",
          .write = write,
          .flags = {flag::kKeep},
          .needs_rows = true,
          .check = [](const FinishedFit& results) { kept_in_fit(results); }};
}

}  // namespace basisfit
