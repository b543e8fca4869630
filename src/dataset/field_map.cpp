#include "dataset/field_map.h"

#include <fmt/format.h>

#include "dataset/columns.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// By name only: an input named "2" is not the second column of another file.
std::size_t needed_column(const Table& table, const std::string& name) {
  if (const auto column = table.named(name)) return *column;
  const std::string nearest = suggestion(name, table.names());
  throw Error(fmt::format("{}: there is no column {}, which the model needs", table.name(),
                          in_quotes(name)),
              nearest.empty() ? fmt::format("the columns are {}", listed(table.names())) : nearest);
}

}  // namespace

Reading time_reading(Table& table, std::size_t column) {
  const ColumnKind kind = table.kind(column);
  if (kind != ColumnKind::text) return kind == ColumnKind::date ? Reading::date : Reading::number;
  throw Error(
      fmt::format("{}: column {} holds text, not numbers or dates", option::kTime,
                  in_quotes(table.names()[column])),
      fmt::format("if these are dates, say how they are written with {}", option::kDateFormat));
}

FieldMap::FieldMap(Table& table, const Schema& schema, const RowRules& rules) {
  const auto add = [&](std::size_t column, Reading reading) {
    fields.push_back({column, reading});
    names.push_back(table.names()[column]);
    is_by_default.push_back(fields.size() <= schema.inputs.size() &&
                            table.chosen(column) == Chosen::by_default);
    return fields.size() - 1;
  };
  // Most inputs follow each other, and there may be very many.
  const auto column_of = [&](const std::string& name) {
    const std::size_t next = fields.empty() ? 0 : fields.back().column + 1;
    return next < table.names().size() && table.names()[next] == name ? next
                                                                      : needed_column(table, name);
  };
  // The time holds the place of what the history fills in.
  const auto add_stand_in = [&](std::uint32_t number) {
    add(needed_column(table, schema.time->name), schema.time->reading);
    fields.back().stands_for = number;
    is_by_default.back() = false;
  };
  for (const Input& input : schema.inputs) {
    if (input.lag) {
      add_stand_in(fields.size() + 1);
      names.back() = input.name;
      continue;
    }

    // A derived input needs a place in each row, which its first column holds until it is computed.
    const Field field = input.is_derived() ? fields[input.expression->inputs().front()]
                                           : Field{column_of(input.column()), input.reading};
    add(field.column, field.reading);
  }
  for (std::size_t j = 0; j < schema.inputs.size(); ++j) {
    if (schema.inputs[j].utc_offset) add(fields[j].column, Reading::utc_offset);
  }
  inputs_are_chosen = !fields.empty() && !table.way_to_leave_out(fields[0].column).empty();
  first_target_ = fields.size();
  for (const Target& one : targets_of(schema)) {
    targets.emplace_back();
    if (rules.purpose != Purpose::predict || table.named(one.name))
      targets.back() = add(needed_column(table, one.name), one.reading);
  }
  end_of_targets_ = fields.size();
  target = targets.front();
  offset = offset_input(schema);
  if (rules.weight_column) weight = add(table.find(*rules.weight_column), Reading::number);
  if (rules.error_column) error = add(table.find(*rules.error_column), Reading::number);
  for (const std::size_t column : find_columns(table, rules.cluster_columns)) {
    // An input's cells will do, unless a gap in them would be filled.
    const std::size_t same =
        std::ranges::find(fields, Field{column, Reading::category}) - fields.begin();
    const bool is_shared = same < schema.inputs.size() && rules.missing != Missing::impute;
    clusters.push_back(is_shared ? same : add(column, Reading::category));
  }
  if (rules.time_column) {
    const std::size_t column = table.find(*rules.time_column);
    time = add(column, schema.time ? schema.time->reading : time_reading(table, column));
    if (fields.back().reading == Reading::date) time_offset = add(column, Reading::utc_offset);
  }
  if (has_lags(schema)) {
    add_stand_in(UINT32_MAX);
    place = fields.size() - 1;
  }
  for (const std::string& name : schema.series_columns) {
    if (place || rules.purpose == Purpose::fit)
      series.push_back(add(needed_column(table, name), Reading::category));
  }
  if (rules.fold_column) fold = add(table.find(*rules.fold_column), Reading::category);
  if (rules.test_where) {
    test_rule = table.comparison(*rules.test_where, spelled(option::kTestWhere));
    condition = add(table.find(rules.test_where->column), test_rule->reading());
  }
  for (const std::string& name : schema.group_columns)
    groups.push_back(add(needed_column(table, name), Reading::category));
  if (groups.empty()) return;
  const auto stored = std::make_shared<FieldMap>(*this);
  stored->fields.resize(fields.size() - groups.size());
  stored->groups.clear();
  of_group = stored;
}

}  // namespace basisfit
