#include "basis/description.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/text.h"

namespace basisfit {
namespace {

constexpr EnumNames<Reading, 3> kReadingNames{
    {{Reading::number, "number"}, {Reading::date, "date"}, {Reading::category, "category"}}};
constexpr EnumNames<DateOrder, 3> kDateOrderNames{
    {{kDayFirst, "dmy"}, {kMonthFirst, "mdy"}, {kYearFirst, "ymd"}}};

Reading reading_from(const Json& column) { return named_in(kReadingNames, column, "type"); }

void describe(const Notation& notation, DocumentWriter& entry) {
  if (notation.decimal != 0) entry.field("decimal", std::string{notation.decimal});
  if (notation.is_assumed) entry.field("assumed", true);
  if (notation.delimiter != 0) entry.field("delimiter", std::string{notation.delimiter});
  entry.field("unit_sign", notation.unit_sign);
  if (!notation.date_format.empty()) entry.field("date_format", notation.date_format);
  entry.field("has_days", notation.has_days);
  if (notation.date_order)
    entry.field("date_order", name_in(kDateOrderNames, *notation.date_order));
}

Notation notation_from(const Json& entry) {
  Notation notation;
  notation.decimal = entry.value("decimal", "")[0];
  require_valid(notation.decimal == 0 || notation.decimal == '.' || notation.decimal == ',',
                "decimal");
  notation.is_assumed = entry.value("assumed", false);
  notation.delimiter = entry.value("delimiter", "")[0];
  if (entry.contains("unit_sign"))
    notation.unit_sign = escaped(entry.at("unit_sign").get<std::string>());
  notation.date_format = entry.value("date_format", "");
  if (entry.contains("has_days")) notation.has_days = entry.at("has_days").get<bool>();
  if (entry.contains("date_order")) {
    notation.date_order = named_in(kDateOrderNames, entry, "date_order");
  }
  return notation;
}

/// In postfix order, so that the list is flat: x + 1 is [{"input": 0}, 1, "+"].
void append_steps(const Expression& expression, Json& steps) {
  for (const Expression& operand : expression.operands) append_steps(operand, steps);
  if (!expression.days.empty()) {
    steps.push_back({{"event", expression.days}});
  } else if (expression.operation != nullptr) {
    steps.push_back(expression.operation->name);
  } else if (expression.input != Expression::kNoInput) {
    steps.push_back({{"input", expression.input}});
    if (expression.level) steps.back()["level"] = *expression.level;
  } else {
    steps.push_back(expression.value);
  }
}

Expression expression_from(const Json& steps, const Schema& earlier) {
  require_valid(steps.is_array() && steps.size() <= 2 * Expression::kMostOperations + 1,
                "expression");
  std::vector<Expression> stack;
  for (const Json& step : steps) {
    if (step.is_number()) {
      stack.push_back(Expression::constant(step.get<double>()));
    } else if (step.contains("event")) {
      const auto days = step.at("event").get<std::vector<double>>();
      require_valid(!stack.empty() && !days.empty() && std::ranges::is_sorted(days), "event");
      stack.back() = Expression::of("event", {std::move(stack.back())});
      stack.back().days = days;
    } else if (step.is_object()) {
      require_valid(step.at("input").is_number_unsigned(), "expression");
      const auto input = step.at("input").get<std::size_t>();
      require_valid(input < read_inputs(earlier).size() &&
                        earlier.inputs[input].is_category() == step.contains("level"),
                    "expression");
      stack.push_back(Expression::of_input(input));
      if (step.contains("level")) stack.back().level = step.at("level").get<std::string>();
    } else {
      const Operation* operation = find_operation(step.get<std::string>());
      require_valid(
          operation != nullptr && operation->name != "event" && operation->operands <= stack.size(),
          "expression");
      const auto first = stack.end() - static_cast<std::ptrdiff_t>(operation->operands);
      Expression result{operation, {std::move_iterator(first), std::move_iterator(stack.end())}};
      stack.erase(first, stack.end());
      stack.push_back(std::move(result));
    }
  }
  require_valid(stack.size() == 1 && !stack.front().inputs().empty(), "expression");
  return std::move(stack.front());
}

void describe(const Input& input, DocumentWriter& entry) {
  entry.field("name", input.name);
  entry.field("type", name_in(kReadingNames, input.reading));
  if (input.is_category()) {
    entry.field("levels", input.levels);
  } else {
    entry.field("range", std::array{input.extent.low, input.extent.high});
  }
  if (!input.source.empty()) entry.field("column", input.source);
  if (input.is_derived()) {
    Json steps;
    append_steps(*input.expression, steps);
    entry.field("expression", steps);
  }
  entry.field("mean", input.mean);
  if (!input.level_weights.empty()) entry.field("level_weights", input.level_weights);
  entry.field("fill", input.fill);
  entry.field("utc_offset", input.utc_offset);
  if (input.positive) entry.field("positive", true);
  if (input.is_offset) entry.field("offset", true);
  if (input.lag)
    entry.object("lag", [&] {
      entry.field("column", input.lag->column);
      entry.field("steps", std::array{static_cast<double>(input.lag->first),
                                      static_cast<double>(input.lag->last)});
    });
  if (input.takes_new_levels) entry.field("takes_new_levels", true);
  if (input.notation != Notation())
    entry.object("notation", [&] { describe(input.notation, entry); });
}

Input input_from(const Json& entry, const Schema& earlier) {
  Input input;
  entry.at("name").get_to(input.name);
  require_valid(is_utf8(input.name), "name");
  input.reading = reading_from(entry);
  input.positive = entry.value("positive", false);
  input.takes_new_levels = entry.value("takes_new_levels", false);
  input.source = entry.value("column", "");
  require_valid(is_utf8(input.source), "column");
  if (entry.contains("expression")) {
    input.expression =
        std::make_shared<Expression>(expression_from(entry.at("expression"), earlier));
  }
  require_valid(input.is_derived() || earlier.inputs.empty() || !earlier.inputs.back().is_derived(),
                "inputs");
  input.is_offset = entry.value("offset", false);
  require_valid(
      !offset_input(earlier) && (!input.is_offset || (input.is_derived() && !input.is_category())),
      "offset");
  if (const auto lag = entry.find("lag"); lag != entry.end()) {
    const auto [first, last] = lag->at("steps").get<std::array<double, 2>>();
    require_valid(earlier.time && !input.is_derived() && input.reading == Reading::number &&
                      first >= 1 && first <= last && last <= Lag::kLongest,
                  "lag");
    input.lag = {lag->at("column").get<std::string>(), static_cast<std::int64_t>(first),
                 static_cast<std::int64_t>(last)};
  }
  if (entry.contains("utc_offset")) input.utc_offset = entry.at("utc_offset").get<double>();
  require_valid(!input.utc_offset || (input.reading == Reading::date && !input.is_derived() &&
                                      std::abs(*input.utc_offset) < 1),
                "utc_offset");
  if (entry.contains("mean")) input.mean = entry.at("mean").get<double>();
  require_valid(std::isfinite(input.mean.value_or(0)), "mean");
  if (entry.contains("notation")) input.notation = notation_from(entry.at("notation"));
  if (entry.contains("fill")) input.fill = entry.at("fill").get<double>();
  const double fill = input.fill.value_or(0);
  require_valid(std::isfinite(fill), "fill");
  if (input.is_category()) {
    input.levels = entry.at("levels").get<Texts>();
    require_valid(std::ranges::all_of(input.levels, is_utf8), "levels");
    require_valid(fill >= 0 && fill < static_cast<double>(input.levels.size()), "levels");
    input.level_weights = entry.value("level_weights", std::vector<double>());
    require_valid(input.level_weights.empty() || input.level_weights.size() == input.levels.size(),
                  "level_weights");
  } else {
    input.extent = {entry.at("range").at(0).get<double>(), entry.at("range").at(1).get<double>()};
    const auto [low, high] = input.extent;
    require_valid(std::isfinite(low) && std::isfinite(high) && low <= high, "range");
  }
  return input;
}

void describe(const PartSpec& spec, DocumentWriter& part) {
  part.field("kind", spec.kind);
  part.field("inputs", spec.inputs);
  part.object("constants", [&] {
    for (const auto& [key, values] : spec.constants) part.field(key, values);
  });
  if (!spec.name.empty()) part.field("name", spec.name);
  if (!spec.factors.empty())
    part.objects("factors", spec.factors.size(),
                 [&](std::size_t k) { describe(spec.factors[k], part); });
}

PartSpec spec_from(const Json& part) {
  PartSpec spec;
  part.at("kind").get_to(spec.kind);
  for (const Json& input : part.at("inputs")) {
    require_valid(input.is_number_unsigned(), "inputs");
    spec.inputs.push_back(input.get<std::size_t>());
  }
  for (const auto& constant : part.at("constants").items()) {
    require_valid(
        constant.key().find_first_not_of("abcdefghijklmnopqrstuvwxyz_-") == std::string::npos,
        "constants");
    constant.value().get_to(spec.constants[constant.key()]);
  }
  spec.name = part.value("name", "");
  for (const Json& factor : list_at(part, "factors")) spec.factors.push_back(spec_from(factor));
  return spec;
}

const Loss* loss_from(const Json& target) {
  if (target.contains("quantile")) {
    const double share = target.at("quantile").get<double>();
    require_valid(share > 0 && share < 1, "quantile");
    return &quantile_loss(share);
  }
  const Loss* const loss = find_loss(target.value("loss", "squared"));
  require_valid(loss != nullptr, "loss");
  return loss;
}

ZScores zscores_from(const Json& entry, const Schema& schema) {
  ZScores zscores{entry.at("mean").get<std::vector<double>>(),
                  entry.at("sd").get<std::vector<double>>()};
  const std::size_t count = schema.inputs.size();
  require_valid(zscores.mean.size() == count && zscores.sd.size() == count, "zscores");
  for (std::size_t j = 0; j < count; ++j) {
    require_valid(std::isfinite(zscores.mean[j]) && std::isfinite(zscores.sd[j]), "zscores");
    const bool unchanged = zscores.mean[j] == 0 && zscores.sd[j] == 1;
    require_valid(schema.inputs[j].is_category() ? unchanged : zscores.sd[j] > 0, "zscores");
  }
  return zscores;
}

}  // namespace

void describe(const Schema& schema, const Basis& basis, DocumentWriter& document) {
  document.object("target", [&] {
    document.field("name", schema.target);
    document.field("type", name_in(kReadingNames, schema.target_reading));
    document.field("log", schema.log_target);
    document.object("notation", [&] { describe(schema.target_notation, document); });
    document.field("errors", schema.error_column);
    document.field("row_weights", schema.weight_column);
    if (schema.loss->reweighs()) document.field("loss", schema.loss->name);
    document.field("quantile", schema.loss->quantile);
    if (!schema.target_levels.empty()) document.field("levels", schema.target_levels.all());
  });
  if (!schema.group_columns.empty()) document.field("by", schema.group_columns);
  if (schema.time)
    document.object("time", [&] {
      document.field("name", schema.time->name);
      document.field("type", name_in(kReadingNames, schema.time->reading));
      document.object("notation", [&] { describe(schema.time->notation, document); });
      document.field("series", schema.series_columns);
    });
  document.field("missing_words", schema.missing_words);
  if (!schema.default_missing_words) document.field("default_missing_words", false);
  if (!schema.level_words.empty()) document.field("level_words", schema.level_words);
  if (!schema.caseless_columns.empty()) document.field("caseless", schema.caseless_columns);
  document.objects("inputs", schema.inputs.size(),
                   [&](std::size_t j) { describe(schema.inputs[j], document); });
  if (!schema.offered.empty()) {
    document.objects("offered", schema.offered.size(), [&](std::size_t k) {
      document.field("name", schema.offered[k].name);
      document.field("type", name_in(kReadingNames, schema.offered[k].reading));
    });
  }
  if (!basis.zscores().mean.empty()) {
    document.object("zscores", [&] {
      document.field("mean", basis.zscores().mean);
      document.field("sd", basis.zscores().sd);
    });
  }
  document.objects("basis", basis.specs().size(),
                   [&](std::size_t k) { describe(basis.specs()[k], document); });
  if (const auto& demeaned = basis.demeaned()) {
    document.object("set_aside", [&] {
      describe(demeaned->spec, document);
      document.field("place", demeaned->place);
    });
  }
}

Schema schema_from(const Json& document) {
  Schema schema;
  const Json& target = document.at("target");
  target.at("name").get_to(schema.target);
  schema.target_reading = reading_from(target);
  schema.loss = loss_from(target);
  const bool is_text = schema.target_reading == Reading::category;
  if (is_text) schema.target_levels = target.at("levels").get<Texts>();
  const Texts& levels = schema.target_levels.all();
  require_valid(is_utf8(schema.target) &&
                    (!is_text || (levels.size() == 2 && std::ranges::all_of(levels, is_utf8))),
                "target");
  target.at("log").get_to(schema.log_target);
  if (target.contains("errors")) schema.error_column = target.at("errors").get<std::string>();
  if (target.contains("row_weights"))
    schema.weight_column = target.at("row_weights").get<std::string>();
  document.at("missing_words").get_to(schema.missing_words);
  schema.group_columns = document.value("by", std::vector<std::string>());
  schema.level_words = document.value("level_words", std::vector<std::string>());
  schema.caseless_columns = document.value("caseless", std::vector<std::string>());
  schema.default_missing_words = document.value("default_missing_words", true);
  schema.target_notation = notation_from(target.at("notation"));
  if (const auto time = document.find("time"); time != document.end()) {
    schema.time = {time->at("name").get<std::string>(), reading_from(*time),
                   notation_from(time->at("notation"))};
    time->at("series").get_to(schema.series_columns);
    require_valid(schema.time->reading != Reading::category && is_utf8(schema.time->name) &&
                      std::ranges::all_of(schema.series_columns, is_utf8),
                  "time");
  }
  for (const Json& entry : document.at("inputs"))
    schema.inputs.push_back(input_from(entry, schema));
  for (const Json& entry : list_at(document, "offered"))
    schema.offered.push_back({entry.at("name").get<std::string>(), reading_from(entry)});
  return schema;
}

Basis basis_from(const Json& document, const Schema& schema) {
  std::vector<PartSpec> specs;
  for (const Json& part : document.at("basis")) specs.push_back(spec_from(part));
  std::optional<DemeanedPart> demeaned;
  if (const auto entry = document.find("set_aside"); entry != document.end()) {
    require_valid(entry->at("place").is_number_unsigned(), "place");
    demeaned = {spec_from(*entry), entry->at("place").get<std::size_t>()};
  }
  const bool zscored = document.contains("zscores");
  return {schema, std::move(specs),
          zscored ? zscores_from(document.at("zscores"), schema) : ZScores(), std::move(demeaned)};
}

void describe(const FitNames& names, DocumentWriter& document) {
  std::vector<std::vector<std::string>> groups(names.groups.size());
  std::ranges::transform(names.groups, groups.begin(), values_of);
  document.field("by", names.group_columns);
  document.field("targets", names.targets);
  document.field("groups", groups);
}

FitNames fit_names_from(const Json& document, std::size_t fits) {
  FitNames names{document.at("by").get<std::vector<std::string>>(),
                 {},
                 document.at("targets").get<std::vector<std::string>>()};
  for (const Json& values : document.at("groups")) {
    names.groups.push_back(key_of(values.get<std::vector<std::string>>()));
    require_valid(values_of(names.groups.back()).size() == names.group_columns.size(), "groups");
  }
  require_valid(names.size() > 0 && names.size() == fits && !names.is_single(), "fits");
  return names;
}

}  // namespace basisfit
