#include "model/predict/reading.h"

#include "dataset/groups.h"

namespace basisfit {

ReadOptions reading_for(const Schema& schema, ReadOptions reading) {
  reading.missing_words.insert(reading.missing_words.end(), schema.missing_words.begin(),
                               schema.missing_words.end());
  reading.default_missing_words = reading.default_missing_words && schema.default_missing_words;
  reading.level_words = schema.level_words;
  reading.remembered[schema.target] = schema.target_notation;
  for (const Target& target : schema.targets) reading.remembered[target.name] = target.notation;
  if (schema.time) reading.remembered[schema.time->name] = schema.time->notation;
  for (const Input& input : read_inputs(schema)) {
    // A column that is both a number and a factor() is written as the number says.
    if (input.is_category()) reading.combinations.push_back(input.column());
    const std::string& column = input.origin();
    if ((input.source.empty() && !input.lag) || !reading.remembered.contains(column))
      reading.remembered[column] = input.notation;
  }
  for (const auto& entry : reading.remembered) reading.wanted.push_back(entry.first);
  return reading;
}

ReadOptions reading_for(const ModelSet& models, ReadOptions reading) {
  const Schema schema = models.shared_schema();
  for (const Input& input : read_inputs(schema)) {
    if (input.is_category() && schema.is_caseless(input.column()))
      reading.caseless_levels[input.column()] = input.levels.all();
  }

  for (const GroupKey& group : models.names.groups) {
    const std::vector<std::string> values = values_of(group);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const std::string& column = schema.group_columns[k];
      if (schema.is_caseless(column)) reading.caseless_levels[column].push_back(values[k]);
    }
  }
  for (std::size_t k = 0; has_lags(schema) && k < schema.series_columns.size(); ++k) {
    if (!schema.is_caseless(schema.series_columns[k])) continue;
    Texts& levels = reading.caseless_levels[schema.series_columns[k]];
    models.for_each([&](const Model& model) {
      for (const SeriesPast& past : model.timeline.value().past)
        levels.push_back(values_of(past.name)[k]);
    });
  }
  return reading_for(schema, std::move(reading));
}

}  // namespace basisfit
