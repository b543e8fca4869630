#include "dataset/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "support/messages.h"
#include "support/text.h"

namespace basisfit {
namespace {

constexpr std::size_t kMostLevels = 1000;

/// Columns that have another job than being an input, and what that job is.
using Jobs = std::map<std::size_t, std::string>;

Jobs jobs_of(const Table& table, const RowRules& rules) {
  Jobs jobs;
  if (rules.weight_column) jobs[table.find(*rules.weight_column)] = "--row-weights";
  if (rules.error_column) jobs[table.find(*rules.error_column)] = "--errors";
  if (rules.fold_column) jobs[table.find(*rules.fold_column)] = "--fold-column";
  if (rules.test_where && rules.test_where->relation == "=") {
    jobs[table.find(rules.test_where->column)] = "--test-where";
  }
  return jobs;
}

bool has_values(Table& table, std::size_t column) {
  try {
    return table.kinds(std::vector{column}).front() != ColumnKind::empty;
  } catch (const Error&) {
    return true;  // Unusable values are values too, and are judged only if the column is used.
  }
}

std::size_t default_target(Table& table, const Jobs& jobs, const std::vector<std::size_t>& ignored,
                           bool has_time) {
  for (const char* name : {"y", "target"}) {
    if (const auto column = table.named(name)) return *column;
  }
  std::vector<std::size_t> last;
  for (std::size_t column = table.names().size(); column-- > 0 && last.size() < 3;) {
    if (column == table.row_labels() || jobs.contains(column)) continue;
    if (!table.has_header() && std::ranges::count(ignored, column) > 0) continue;
    if (has_values(table, column)) last.push_back(column);
  }
  if (last.empty()) throw EmptyInput(fmt::format("{}: there are no rows of data", table.name()));
  if (last.size() == (has_time ? 1 : 2) || !table.has_header()) return last.front();
  throw Error(fmt::format("{}: which column is the target?", table.name()),
              fmt::format("name it with -y; the columns are {}", listed(table.names(), 100)));
}

Reading target_reading(Table& table, std::size_t column) {
  const ColumnKind kind = table.kinds(std::vector{column}).front();
  const std::string name = in_quotes(table.names()[column]);
  if (kind == ColumnKind::empty) {
    throw EmptyInput(fmt::format("{}: the target {} has no values", table.name(), name),
                     "the file needs rows of data below its header; -y names another target");
  }
  if (kind == ColumnKind::text) {
    throw Error(fmt::format("{}: the target {} holds text, not numbers", table.name(), name),
                "name another column with -y, or mark words as missing with --na");
  }
  return kind == ColumnKind::date ? Reading::date : Reading::number;
}

std::vector<std::size_t> candidate_inputs(const Table& table, const ColumnChoice& choice,
                                          const Jobs& jobs,
                                          const std::vector<std::size_t>& only_by_name) {
  std::vector<std::size_t> columns = find_columns(table, choice.inputs);
  for (const std::size_t column : columns) {
    if (const auto job = jobs.find(column); job != jobs.end()) {
      throw UsageError(fmt::format("{} cannot be both an input (-x, --terms) and {}",
                                   in_quotes(table.names()[column]), job->second));
    }
  }
  for (std::size_t column = 0; choice.inputs.empty() && column < table.names().size(); ++column) {
    if (column == table.row_labels() || jobs.contains(column)) continue;
    if (std::ranges::count(only_by_name, column) == 0) columns.push_back(column);
  }
  const std::vector<std::size_t> ignored = find_columns(table, choice.ignored);
  const std::set<std::size_t> unwanted(ignored.begin(), ignored.end());
  std::erase_if(columns, [&](std::size_t column) { return unwanted.contains(column); });
  return columns;
}

/// Of these text columns, those with too many distinct values to be categories.
std::set<std::size_t> free_text(Table& table, const std::vector<Field>& fields) {
  if (fields.empty()) return {};
  std::vector<std::unordered_set<std::string>> distinct(fields.size());
  std::uint64_t rows = 0;
  table.scan(fields, [&](const std::shared_ptr<const Block>& block) {
    rows += block->rows();
    for (std::size_t field = 0; field < block->texts.size(); ++field) {
      if (distinct[field].size() > kMostLevels) continue;
      distinct[field].insert(block->texts[field].begin(), block->texts[field].end());
    }
    return Work();
  });
  std::set<std::size_t> columns;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    const std::size_t count = distinct[field].size();
    if (count <= kMostLevels && 2 * count <= rows) continue;
    columns.insert(fields[field].column);
    warn(fmt::format(
        "column {} is left out: it is text with {} in {}; "
        "name it in -x or --categorical to use it",
        in_quotes(table.names()[fields[field].column]),
        count > kMostLevels ? "over 1000 distinct values" : counted(count, "distinct value"),
        counted(rows, "row")));
  }
  return columns;
}

/// Drops the columns that are empty or free text, unless they were asked for by name.
std::vector<Field> usable_inputs(Table& table, const std::vector<std::size_t>& columns,
                                 const ColumnChoice& choice) {
  const std::vector<std::size_t> forced_list = find_columns(table, choice.categorical);
  for (const std::size_t column : forced_list) {
    if (std::ranges::find(columns, column) != columns.end()) continue;
    throw UsageError(
        fmt::format("--categorical: {} is not an input", in_quotes(table.names()[column])));
  }
  const std::set<std::size_t> forced(forced_list.begin(), forced_list.end());
  std::vector<std::size_t> judged = columns;
  std::erase_if(judged, [&](std::size_t column) { return forced.contains(column); });
  const bool by_name = !choice.inputs.empty();
  table.mark_inputs(columns, choice.by_terms ? Chosen::by_terms
                             : by_name       ? Chosen::by_name
                                             : Chosen::by_default);
  const std::vector<ColumnKind> kinds = table.kinds(judged);

  std::vector<Field> inputs;
  std::vector<Field> doubtful;
  std::vector<std::string> empty;
  auto next_kind = kinds.begin();
  for (const std::size_t column : columns) {
    const ColumnKind kind = forced.contains(column) ? ColumnKind::text : *next_kind++;
    if (kind == ColumnKind::empty) {
      empty.push_back(table.names()[column]);
    } else if (kind == ColumnKind::text) {
      inputs.push_back({column, Reading::category});
      if (!by_name && !forced.contains(column)) doubtful.push_back(inputs.back());
    } else {
      inputs.push_back({column, kind == ColumnKind::date ? Reading::date : Reading::number});
    }
  }
  if (by_name && !empty.empty()) {
    throw Error(fmt::format("{}: the input {} has no values", table.name(), listed(empty)));
  }
  if (!empty.empty()) note(fmt::format("left out, having no values: {}", listed(empty)));
  const std::set<std::size_t> left_out = free_text(table, doubtful);
  std::erase_if(inputs, [&](const Field& field) { return left_out.contains(field.column); });
  table.warn_of_labels(inputs);
  return inputs;
}

}  // namespace

std::vector<std::size_t> find_columns(const Table& table, const std::vector<std::string>& lists) {
  std::vector<std::size_t> columns;
  std::unordered_set<std::size_t> seen;
  for (const std::string& list : lists) {
    for (const std::string& name : table.named(list) ? std::vector{list} : split_list(list)) {
      const std::size_t column = table.find(name);
      if (seen.insert(column).second) columns.push_back(column);
    }
  }
  return columns;
}

Schema choose_columns(Table& table, const ColumnChoice& choice, const RowRules& rules) {
  Jobs jobs = jobs_of(table, rules);
  // These may be inputs too, but are never taken for the target.
  const std::vector<std::size_t> clusters = find_columns(table, rules.cluster_columns);
  Jobs no_target = jobs;
  for (const std::size_t column : clusters) no_target[column] = "--cluster";
  if (rules.time_column) no_target[table.find(*rules.time_column)] = "--time";
  const std::size_t target =
      choice.target ? table.find(*choice.target)
                    : default_target(table, no_target, find_columns(table, choice.ignored),
                                     rules.time_column.has_value());
  jobs.emplace(target, "the target (-y)");
  if (const auto job = no_target.find(target); job != no_target.end()) {
    throw UsageError(fmt::format("{} cannot be both the target (-y) and {}",
                                 in_quotes(table.names()[target]), job->second));
  }
  Schema schema;
  schema.target = table.names()[target];
  schema.target_reading = target_reading(table, target);
  schema.target_notation = table.notation({target, schema.target_reading});
  schema.log_target = choice.log_target;
  const std::vector<std::size_t> candidates = candidate_inputs(table, choice, jobs, clusters);
  for (const Field& field : usable_inputs(table, candidates, choice)) {
    Input& input = schema.inputs.emplace_back();
    input.name = table.names()[field.column];
    input.reading = field.reading;
    input.notation = table.notation(field);
  }
  if (schema.inputs.empty()) warn("there is no input: the model is the intercept alone");
  detail(fmt::format("target {}, {}", in_quotes(schema.target),
                     counted(schema.inputs.size(), "input")));
  return schema;
}

}  // namespace basisfit
