#include "dataset/columns.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "dataset/field_map.h"
#include "dataset/text_targets.h"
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
    for (std::size_t column = 0; column < table.own_columns(); ++column) {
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
  if (rules.weight_column) jobs[table.find(*rules.weight_column)] = spelled(option::kRowWeights);
  if (rules.error_column) jobs[table.find(*rules.error_column)] = spelled(option::kErrors);
  for (const std::size_t column : find_columns(table, rules.group_columns))
    jobs[column] = spelled(option::kBy);
  if (rules.fold_column) jobs[table.find(*rules.fold_column)] = spelled(option::kFoldColumn);
  if (rules.test_where && rules.test_where->relation == "=") {
    jobs[table.find(rules.test_where->column)] = spelled(option::kTestWhere);
  }
  return jobs;
}

bool has_values(Table& table, std::size_t column) {
  return table.kind(column) != ColumnKind::empty;
}

bool is_row_label(const Table& table, std::size_t column) {
  return std::ranges::count(table.row_labels(), column) > 0;
}

std::size_t default_target(Table& table, const Jobs& jobs, const std::vector<std::size_t>& ignored,
                           bool has_time) {
  for (const char* name : {"y", "target"}) {
    if (const auto column = table.named(name)) return *column;
  }
  std::vector<std::size_t> last;
  for (std::size_t column = table.own_columns(); column-- > 0 && last.size() < 3;) {
    if (is_row_label(table, column) || jobs.contains(column)) continue;
    if (!table.has_header() && std::ranges::count(ignored, column) > 0) continue;
    if (has_values(table, column)) last.push_back(column);
  }
  if (last.empty() &&
      std::ranges::any_of(jobs, [&](const auto& job) { return has_values(table, job.first); })) {
    throw UsageError(
        fmt::format("{}: no column is left to be the target", table.name()),
        fmt::format("name it with {}, and give other flags other columns", option::kTarget));
  }
  if (last.empty()) throw EmptyInput(fmt::format("{}: there are no rows of data", table.name()));
  if (last.size() == (has_time ? 1 : 2) || !table.has_header()) return last.front();
  throw Error(fmt::format("{}: which column is the target?", table.name()),
              fmt::format("name it with {}; the columns are {}", option::kTarget,
                          listed(table.names(), 100)));
}

Reading target_reading(Table& table, std::size_t column, const ColumnChoice& choice) {
  const ColumnKind kind = table.kind(column);
  const std::string name = in_quotes(table.names()[column]);
  bool is_categorical = false;
  for_each_listed(table, choice.categorical, [&](std::size_t one, bool by_name) {
    is_categorical = is_categorical || (by_name && one == column);
  });
  if (kind == ColumnKind::empty) {
    throw EmptyInput(
        fmt::format("{}: the target {} has no values", table.name(), name),
        fmt::format("the file needs rows of data below its header; {} names another target",
                    option::kTarget));
  }
  if (kind == ColumnKind::text || is_categorical) return Reading::category;
  return kind == ColumnKind::date ? Reading::date : Reading::number;
}

std::vector<std::size_t> candidate_inputs(const Table& table, const ColumnChoice& choice,
                                          const Jobs& jobs,
                                          const std::vector<std::size_t>& only_by_name) {
  std::vector<std::size_t> columns;
  std::vector<bool> taken(table.names().size());
  const auto take = [&](std::size_t column, bool by_name) {
    auto job = jobs.find(column);
    // Folds of whole levels measure the error for a new level.
    if (job != jobs.end() && by_name && job->second == spelled(option::kFoldColumn))
      job = jobs.end();
    if (job != jobs.end() && by_name) {
      throw UsageError(fmt::format("{} cannot be both an input ({}, {}) and {}",
                                   in_quotes(table.names()[column]), option::kInputs,
                                   option::kTerms, job->second));
    }
    if (job != jobs.end() || taken[column]) return;
    taken[column] = true;
    columns.push_back(column);
  };
  for_each_listed(table, choice.inputs, take);
  const std::vector<std::size_t> ignored = find_columns(table, choice.ignored);
  const std::set<std::size_t> unwanted(ignored.begin(), ignored.end());
  const bool takes_rest = (choice.inputs.empty() && !choice.by_terms) || choice.with_rest;
  for (std::size_t column = 0; takes_rest && column < table.own_columns(); ++column) {
    if (taken[column] || jobs.contains(column) || std::ranges::count(only_by_name, column) > 0)
      continue;
    if (!is_row_label(table, column)) {
      take(column, false);
    } else if (!unwanted.contains(column)) {
      note(fmt::format(
          "column {} numbers the rows, so it is no input unless it is asked for by name",
          in_quotes(table.names()[column])));
    }
  }
  std::erase_if(columns, [&](std::size_t column) { return unwanted.contains(column); });
  return columns;
}

/// An input, and what its rows must yet decide.
struct Candidate {
  Field field;
  bool may_be_free_text = false;
  std::string code = {};  ///< A cell such as 02134, if it holds such codes or else numbers.
  bool is_forced = false;
};

std::set<std::size_t> forced_categories(Table& table, const std::vector<std::size_t>& columns,
                                        const ColumnChoice& choice, const Jobs& roles) {
  std::set<std::size_t> forced = choice.only_as_levels;
  for_each_listed(table, choice.categorical, [&](std::size_t column, bool by_name) {
    forced.insert(column);
    table.keep_case(column);
    if (!by_name || choice.by_terms || std::ranges::count(columns, column) > 0 ||
        roles.contains(column))
      return;
    throw UsageError(fmt::format("{}: {} is not an input", option::kCategorical,
                                 in_quotes(table.names()[column])));
  });
  return forced;
}

/// Decides by the first rows how each column is read. Those without values are left out.
std::vector<Candidate> candidates_of(Table& table, const std::vector<std::size_t>& columns,
                                     const ColumnChoice& choice, const Jobs& roles) {
  const std::set<std::size_t> forced = forced_categories(table, columns, choice, roles);
  const std::vector<std::size_t> listed_columns = find_columns(table, choice.inputs);
  table.mark_inputs(columns, Chosen::by_default);
  table.mark_inputs(listed_columns, choice.by_terms ? Chosen::by_terms : Chosen::by_name);
  const std::vector<ColumnKind> kinds = table.kinds(columns);
  std::vector<Candidate> candidates;
  std::vector<std::string> empty;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const std::size_t column = columns[k];
    const bool is_listed = table.chosen(column) != Chosen::by_default;
    const bool needs_numbers =
        choice.as_numbers.contains(column) || (is_listed && choice.has_basis) ||
        (roles.contains(column) && roles.at(column) == spelled(option::kTime));
    if (forced.contains(column)) {
      candidates.push_back({.field = {column, Reading::category}, .is_forced = true});
    } else if (kinds[k] == ColumnKind::empty) {
      if (is_listed) {
        throw Error(fmt::format("{}: the input {} has no values", table.name(),
                                in_quotes(table.names()[column])));
      }
      empty.push_back(table.names()[column]);
    } else if (kinds[k] == ColumnKind::date) {
      candidates.push_back({{column, Reading::date}});
    } else {
      std::string code =
          kinds[k] == ColumnKind::text || needs_numbers ? "" : table.padded_code(column);
      const bool is_text = kinds[k] == ColumnKind::text || !code.empty();
      candidates.push_back({{column, is_text ? Reading::category : Reading::number},
                            is_text && !is_listed,
                            std::move(code)});
    }
  }
  if (!empty.empty()) note(fmt::format("left out, having no values: {}", listed(empty)));
  return candidates;
}

/// Decides by all rows whether text is a category. Returns false if the column is left out.
bool settle_text(Table& table, Candidate& candidate) {
  const std::size_t column = candidate.field.column;
  const std::string name = in_quotes(table.names()[column]);
  const Table::LevelCounts counts = table.level_counts(column);
  if (!candidate.code.empty() &&
      (counts.is_given_up || 2 * counts.levels_of_one_row > counts.rows)) {
    candidate.field.reading = Reading::number;
    return true;
  }
  if (candidate.may_be_free_text && (counts.levels > kMostLevels ||
                                     (candidate.code.empty() && 2 * counts.levels > counts.rows))) {
    table.refuse_units(column);
    warn(fmt::format(
        "column {} is left out: it is text with {} in {}; name it in {} or {} to use it", name,
        counts.levels > kMostLevels ? "over 1000 distinct values"
                                    : counted(counts.levels, "distinct value"),
        counted(counts.rows, "row"), option::kInputs, option::kCategorical));
    return false;
  }
  if (candidate.code.empty() && !candidate.is_forced) table.require_plain_text(column);
  if (!candidate.code.empty()) {
    note(
        fmt::format("column {} is a category, as it holds codes such as {}; in a formula, I() "
                    "makes them numbers",
                    name, candidate.code));
  }
  return true;
}

void set_inputs(Table& table, Schema& schema, const std::vector<Candidate>& candidates) {
  schema.inputs.assign(candidates.size(), {});
  for (std::size_t j = 0; j < candidates.size(); ++j) {
    const Field field = candidates[j].field;
    schema.inputs[j].name = table.names()[field.column];
    schema.inputs[j].reading = field.reading;
    schema.inputs[j].notation = table.notation(field);
  }
}

/// Sets the schema's inputs. Text is judged on all rows, which are kept, with every field in use.
void choose_inputs(Table& table, Schema& schema, std::vector<Candidate> candidates,
                   const ColumnChoice& choice, const RowRules& rules) {
  constexpr std::size_t kMostCodes = 1 << 21;
  std::vector<Field> others = choice.also_read;
  for (const std::size_t column : find_columns(table, choice.absorbed))
    others.push_back({column, Reading::category});
  const auto fields_in_use = [&] {
    set_inputs(table, schema, candidates);
    std::vector<Field> fields = FieldMap(table, schema, rules).fields;
    fields.insert(fields.begin() + std::ssize(candidates), others.begin(), others.end());
    return fields;
  };
  std::vector<Field> fields = fields_in_use();
  const std::size_t texts = std::ranges::count_if(fields, &Field::is_text);
  if (texts == (choice.defers_groups ? schema.group_columns.size() : 0)) return;

  std::map<std::size_t, std::size_t> most_levels;
  for (const auto& [field, may_be_free_text, code, is_forced] : candidates) {
    if ((may_be_free_text || !code.empty()) && std::ranges::count(fields, field) == 1)
      most_levels[field.column] = code.empty() ? kMostLevels : kMostCodes;
  }
  table.keep(fields, most_levels);
  std::vector<Candidate> settled;
  for (Candidate& candidate : candidates) {
    if (!candidate.field.is_text() || settle_text(table, candidate)) settled.push_back(candidate);
  }
  candidates = std::move(settled);
  unify_cases(table, schema, fields_in_use());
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
  if (clusters.size() > 2)
    throw UsageError(fmt::format("{} takes one column or two", option::kCluster));
  Jobs no_target = jobs;
  for (const std::size_t column : clusters) no_target[column] = spelled(option::kCluster);
  std::vector<std::size_t> only_by_name = find_columns(table, choice.absorbed);
  for (const std::size_t column : only_by_name) no_target[column] = spelled(option::kAbsorb);
  only_by_name.insert(only_by_name.end(), clusters.begin(), clusters.end());
  const std::vector<std::size_t> series = find_columns(table, rules.series_columns);
  for (const std::size_t column : series) no_target[column] = spelled(option::kSeries);
  only_by_name.insert(only_by_name.end(), series.begin(), series.end());
  for (const std::string& word : choice.instruments) {
    const std::size_t column = table.find(word);
    no_target.try_emplace(column, spelled(option::kInstruments));
    only_by_name.push_back(column);
  }
  // The parts of an absorbed combination have no effect of their own left.
  for (const std::size_t column : find_columns(table, choice.absorbed)) {
    for (const std::string& part : column >= table.own_columns()
                                       ? split_list(table.names()[column], ':')
                                       : std::vector<std::string>()) {
      only_by_name.push_back(table.find(part));
      no_target.try_emplace(table.find(part), spelled(option::kAbsorb));
    }
  }
  if (rules.time_column) no_target[table.find(*rules.time_column)] = spelled(option::kTime);
  const std::vector<std::size_t> targets =
      choice.target
          ? find_columns(table, {*choice.target})
          : std::vector{default_target(table, no_target, find_columns(table, choice.ignored),
                                       rules.time_column.has_value())};
  std::vector<Target> all;
  for (const std::size_t target : targets) {
    jobs.emplace(target, fmt::format("the target ({})", option::kTarget));
    if (const auto job = no_target.find(target); job != no_target.end()) {
      throw UsageError(fmt::format("{} cannot be both the target ({}) and {}",
                                   in_quotes(table.names()[target]), option::kTarget, job->second));
    }
    const Reading reading = target_reading(table, target, choice);
    if (reading == Reading::category) no_target.emplace(target, jobs.at(target));
    all.push_back({table.names()[target], reading, table.notation({target, reading})});
  }
  Schema schema;
  schema.targets = all;
  schema = for_target(std::move(schema), 0);
  if (all.size() > 1) schema.targets = all;
  for (const std::size_t column : find_columns(table, rules.group_columns))
    schema.group_columns.push_back(table.names()[column]);
  for (const std::size_t column : series) {
    if (!jobs.contains(column)) schema.series_columns.push_back(table.names()[column]);
  }
  if (choice.has_lags || !schema.series_columns.empty()) {
    const std::size_t column = table.find(rules.time_column.value());
    const Reading reading = time_reading(table, column);
    schema.time = {table.names()[column], reading, table.notation({column, reading})};
  }
  schema.log_target = choice.log_target;
  if (choice.loss != nullptr) schema.loss = choice.loss;
  if (rules.error_column) schema.error_column = table.names()[table.find(*rules.error_column)];
  if (rules.weight_column) schema.weight_column = table.names()[table.find(*rules.weight_column)];
  const std::vector<std::size_t> columns = candidate_inputs(table, choice, jobs, only_by_name);
  choose_inputs(table, schema, candidates_of(table, columns, choice, no_target), choice, rules);
  settle_text_targets(table, schema, choice.loss, rules);
  if (schema.inputs.empty() && choice.absorbed.empty() && !choice.by_terms)
    warn("there is no input: the model is the intercept alone");
  detail(fmt::format("target {}, {}", in_quotes(schema.target),
                     counted(schema.inputs.size(), "input")));
  return schema;
}

void unify_cases(Table& table, Schema& schema, const std::vector<Field>& fields) {
  table.keep(fields);
  for (const Field& field : fields) {
    const std::string& name = table.names()[field.column];
    if (!field.is_text() || schema.is_caseless(name)) continue;
    if (table.unify_case(field.column)) schema.caseless_columns.push_back(name);
    if (field.column >= table.own_columns()) table.keep(fields);
  }
}

}  // namespace basisfit
