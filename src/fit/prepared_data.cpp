#include "fit/prepared_data.h"

#include "basis/learn.h"
#include "formula/expansion.h"

namespace basisfit {

PreparedData::PreparedData(Sources sources, const DataRequest& request)
    : table_(std::move(sources), request.reading), requests_(request.bases) {
  Schema chosen;
  if (request.formula) {
    ExpandedFormula expanded = expand(*request.formula, table_, request.columns, request.rules);
    chosen = std::move(expanded.schema);
    requests_.front().parts = std::move(expanded.parts);
  } else {
    chosen = choose_columns(table_, request.columns, request.rules);
  }
  chosen.missing_words = request.reading.missing_words;
  chosen.default_missing_words = request.reading.default_missing_words;
  if (request.test_file) {  // Opened first, so that a wrong path costs no survey.
    test_table_ = std::make_unique<Table>(Sources{std::make_shared<Source>(*request.test_file)},
                                          reading_for(chosen, request.reading));
  }
  LearnedBases learned = learn_bases({table_, std::move(chosen), request.rules}, requests_);
  bases_ = std::move(learned.bases);
  dataset_.emplace(table_, std::move(learned.schema), request.rules);
  if (!test_table_) return;

  RowRules rules;
  rules.purpose = Purpose::test;
  rules.missing = request.rules.missing;
  rules.unseen = request.rules.unseen;
  const FieldMap& fields = dataset_->field_map();
  if (fields.weight) rules.weight_column = fields.names[*fields.weight];
  rules.error_column = dataset_->schema().error_column;
  if (fields.time && test_table_->named(fields.names[*fields.time]))
    rules.time_column = fields.names[*fields.time];
  test_.emplace(*test_table_, dataset_->schema(), rules);
}

PreparedData::PreparedData(Sources sources, const DataRequest& request, const Model& like)
    : table_(std::move(sources), reading_for(like.schema, request.reading)), bases_{like.basis} {
  Schema schema = like.schema;
  schema.error_column = request.rules.error_column;
  dataset_.emplace(table_, std::move(schema), request.rules);
}

ReadOptions reading_for(const Schema& schema, ReadOptions reading) {
  reading.missing_words.insert(reading.missing_words.end(), schema.missing_words.begin(),
                               schema.missing_words.end());
  reading.default_missing_words = reading.default_missing_words && schema.default_missing_words;
  if (!schema.target_notation) {
    // Such a model was fitted with Na and Null as missing values, in columns of text too.
    if (reading.default_missing_words) {
      reading.missing_words.insert(reading.missing_words.end(), {"NA", "NaN", "null"});
    }
    return reading;
  }
  reading.remembered[schema.target] = *schema.target_notation;
  for (const Input& input : read_inputs(schema)) {
    // A column that is both a number and a factor() is written as the number says.
    if (input.source.empty() || !reading.remembered.contains(input.source))
      reading.remembered[input.column()] = input.notation;
  }
  return reading;
}

}  // namespace basisfit
