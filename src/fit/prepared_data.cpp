#include "fit/prepared_data.h"

#include "basis/learn.h"

namespace basisfit {

PreparedData::PreparedData(Sources sources, const DataRequest& request)
    : table_(std::move(sources), request.reading),
      schema_(choose_columns(table_, request.columns, request.rules)),
      dataset_(table_, schema_, request.rules) {
  schema_.missing_words = request.reading.missing_words;
  schema_.default_missing_words = request.reading.default_missing_words;
  if (request.test_file) open_test_file(request);
  bases_ = learn_bases(dataset_, schema_, request.bases);
}

PreparedData::PreparedData(Sources sources, const DataRequest& request, const Model& like)
    : table_(std::move(sources), reading_for(like.schema, request.reading)),
      schema_(like.schema),
      dataset_(table_, schema_, request.rules),
      bases_{like.basis} {}

void PreparedData::open_test_file(const DataRequest& request) {
  test_table_ = std::make_unique<Table>(Sources{std::make_shared<Source>(*request.test_file)},
                                        reading_for(schema_, request.reading));
  RowRules rules;
  rules.missing = request.rules.missing;
  rules.unseen = request.rules.unseen;
  rules.holdout = 1;
  if (const auto weight = dataset_.layout().weight) {
    rules.weight_column = dataset_.layout().names[*weight];
  }
  test_.emplace(*test_table_, schema_, rules);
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
  for (const Input& input : schema.inputs) reading.remembered[input.name] = input.notation;
  return reading;
}

}  // namespace basisfit
