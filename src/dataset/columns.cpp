#include "dataset/columns.h"

#include <fmt/format.h>
#include <fnmatch.h>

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

/// The columns of a pattern or a range; none if `word` is neither.
std::vector<std::size_t> columns_spanned(const Table& table, const std::string& word) {
  std::vector<std::size_t> columns;
  if (table.named(word)) return columns;
  if (word.find('*') != std::string::npos) {
    for (std::size_t column = 0; column < table.names().size(); ++column) {
      if (fits_pattern(table.names()[column], word)) columns.push_back(column);
    }
    if (!columns.empty()) return columns;
    throw Error(fmt::format("{} has no column that fits {}", table.name(), in_quotes(word)),
                "the columns are " + listed(table.names()));
  }
  // Names may have dots of their own, so the place where both ends are names is preferred.
  std::size_t dots = word.find("..");
  for (std::size_t at = dots; at != std::string::npos; at = word.find("..", at + 1)) {
    if (table.named(word.substr(0, at)) && table.named(word.substr(at + 2))) dots = at;
  }
  if (dots == std::string::npos || dots == 0 || dots + 2 == word.size()) return columns;
  const std::size_t first = table.find(word.substr(0, dots));
  const std::size_t last = table.find(word.substr(dots + 2));
  if (first > last) {
    throw Error(fmt::format("{}: the range {} runs backwards", table.name(), in_quotes(word)),
                "write " + shell_word(word.substr(dots + 2) + ".." + word.substr(0, dots)));
  }
  for (std::size_t column = first; column <= last; ++column) columns.push_back(column);
  return columns;
}

/// Calls `visit(column, by_name)`, where a column of a pattern or a range is not by name.
template <class Visit>
void for_each_listed(const Table& table, const std::vector<std::string>& lists,
                     const Visit& visit) {
  for (const std::string& list : lists) {
    for (const std::string& word : table.named(list) ? std::vector{list} : split_list(list)) {
      const std::vector<std::size_t> spanned = columns_spanned(table, word);
      for (const std::size_t column : spanned) visit(column, false);
      if (spanned.empty()) visit(table.find(word), true);
    }
  }
}

Jobs jobs_of(const Table& table, const RowRules& rules) {
  Jobs jobs;
  if (rules.weight_column) jobs[table.find(*rules.weight_column)] = "--row-weights";
  if (rules.error_column) jobs[table.find(*rules.error_column)] = "--errors";
  for (const std::size_t column : find_columns(table, rules.group_columns)) jobs[column] = "--by";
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
  if (last.empty() &&
      std::ranges::any_of(jobs, [&](const auto& job) { return has_values(table, job.first); })) {
    throw UsageError(fmt::format("{}: no column is left to be the target", table.name()),
                     "name it with -y, and give other flags other columns");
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
  std::vector<std::size_t> columns;
  std::vector<bool> taken(table.names().size());
  const auto take = [&](std::size_t column, bool by_name) {
    const auto job = jobs.find(column);
    if (job != jobs.end() && by_name) {
      throw UsageError(fmt::format("{} cannot be both an input (-x, --terms) and {}",
                                   in_quotes(table.names()[column]), job->second));
    }
    if (job != jobs.end() || taken[column]) return;
    taken[column] = true;
    columns.push_back(column);
  };
  for_each_listed(table, choice.inputs, take);
  const bool takes_rest = choice.inputs.empty() || choice.with_rest;
  for (std::size_t column = 0; takes_rest && column < taken.size(); ++column) {
    if (column == table.row_labels() || std::ranges::count(only_by_name, column) > 0) continue;
    take(column, false);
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
  std::set<std::size_t> forced;
  for_each_listed(table, choice.categorical, [&](std::size_t column, bool by_name) {
    forced.insert(column);
    if (!by_name || std::ranges::count(columns, column) > 0) return;
    throw UsageError(
        fmt::format("--categorical: {} is not an input", in_quotes(table.names()[column])));
  });
  std::vector<bool> is_listed(table.names().size());
  for (const std::size_t column : find_columns(table, choice.inputs)) is_listed[column] = true;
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
      if (is_listed[column]) {
        throw Error(fmt::format("{}: the input {} has no values", table.name(),
                                in_quotes(table.names()[column])));
      }
      empty.push_back(table.names()[column]);
    } else if (kind == ColumnKind::text) {
      inputs.push_back({column, Reading::category});
      if (!is_listed[column] && !forced.contains(column)) doubtful.push_back(inputs.back());
    } else {
      inputs.push_back({column, kind == ColumnKind::date ? Reading::date : Reading::number});
    }
  }
  if (!empty.empty()) note(fmt::format("left out, having no values: {}", listed(empty)));
  const std::set<std::size_t> left_out = free_text(table, doubtful);
  std::erase_if(inputs, [&](const Field& field) { return left_out.contains(field.column); });
  table.warn_of_labels(inputs);
  return inputs;
}

}  // namespace

bool fits_pattern(std::string_view name, std::string_view pattern) {
  // Only * is special, so fnmatch's other signs are escaped.
  std::string glob;
  for (const char c : pattern) glob += c == '*' ? std::string{c} : std::string{'\\', c};
  return fnmatch(glob.c_str(), std::string(name).c_str(), 0) == 0;
}

std::vector<std::size_t> find_columns(const Table& table, const std::vector<std::string>& lists) {
  std::vector<std::size_t> columns;
  std::unordered_set<std::size_t> seen;
  for_each_listed(table, lists, [&](std::size_t column, bool) {
    if (seen.insert(column).second) columns.push_back(column);
  });
  return columns;
}

Schema choose_columns(Table& table, const ColumnChoice& choice, const RowRules& rules) {
  Jobs jobs = jobs_of(table, rules);
  // These may be inputs too, but are never taken for the target.
  const std::vector<std::size_t> clusters = find_columns(table, rules.cluster_columns);
  if (clusters.size() > 2) throw UsageError("--cluster takes one column or two");
  Jobs no_target = jobs;
  for (const std::size_t column : clusters) no_target[column] = "--cluster";
  std::vector<std::size_t> only_by_name = find_columns(table, choice.absorbed);
  for (const std::size_t column : only_by_name) no_target[column] = "--absorb";
  only_by_name.insert(only_by_name.end(), clusters.begin(), clusters.end());
  if (rules.time_column) no_target[table.find(*rules.time_column)] = "--time";
  const std::vector<std::size_t> targets =
      choice.target
          ? find_columns(table, {*choice.target})
          : std::vector{default_target(table, no_target, find_columns(table, choice.ignored),
                                       rules.time_column.has_value())};
  Schema schema;
  for (const std::size_t target : targets) {
    jobs.emplace(target, "the target (-y)");
    if (const auto job = no_target.find(target); job != no_target.end()) {
      throw UsageError(fmt::format("{} cannot be both the target (-y) and {}",
                                   in_quotes(table.names()[target]), job->second));
    }
    const Reading reading = target_reading(table, target);
    schema.targets.push_back({table.names()[target], reading, table.notation({target, reading})});
  }
  const std::vector<Target> all = schema.targets;
  schema = for_target(std::move(schema), 0);
  if (all.size() > 1) schema.targets = all;
  for (const std::size_t column : find_columns(table, rules.group_columns))
    schema.group_columns.push_back(table.names()[column]);
  schema.log_target = choice.log_target;
  if (rules.error_column) schema.error_column = table.names()[table.find(*rules.error_column)];
  const std::vector<std::size_t> candidates = candidate_inputs(table, choice, jobs, only_by_name);
  schema.inputs.reserve(candidates.size());
  for (const Field& field : usable_inputs(table, candidates, choice)) {
    Input& input = schema.inputs.emplace_back();
    input.name = table.names()[field.column];
    input.reading = field.reading;
    input.notation = table.notation(field);
  }
  if (schema.inputs.empty() && choice.absorbed.empty())
    warn("there is no input: the model is the intercept alone");
  detail(fmt::format("target {}, {}", in_quotes(schema.target),
                     counted(schema.inputs.size(), "input")));
  return schema;
}

}  // namespace basisfit
