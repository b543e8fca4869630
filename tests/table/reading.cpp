#include "table/reading.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "table/dates.h"

namespace basisfit {
namespace {

std::vector<Field> fields_by_kind(Table& table, const std::vector<std::string>& names) {
  std::vector<std::size_t> columns(names.empty() ? table.names().size() : 0);
  std::iota(columns.begin(), columns.end(), 0);
  for (const std::string& name : names) columns.push_back(table.find(name));
  table.mark_inputs(columns, Chosen::by_default);
  const std::vector<ColumnKind> kinds = table.kinds(columns);
  std::vector<Field> fields;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (kinds[i] == ColumnKind::number) fields.push_back({columns[i], Reading::number});
    if (kinds[i] == ColumnKind::date) fields.push_back({columns[i], Reading::date});
    if (kinds[i] == ColumnKind::text) table.require_plain_text(columns[i]);
    if (kinds[i] == ColumnKind::text) fields.push_back({columns[i], Reading::category});
  }
  return fields;
}

std::string cell_shown(const Block& block, std::size_t row, std::size_t field, Reading reading) {
  const double value = block.row(row)[field];
  if (std::isnan(value)) return "?";
  if (reading == Reading::number) return fmt::format("{}", value);
  if (reading == Reading::date) return iso_date(value);
  return fmt::format("<{}>", block.text(row, field));
}

Outcome read_table(Table& table, const std::vector<std::string>& columns) {
  const std::vector<Field> fields = fields_by_kind(table, columns);
  Outcome outcome;
  outcome.has_row_labels = !table.row_labels().empty();
  const auto add = [&](const std::string& cell, std::size_t field) {
    outcome.text += cell + (field + 1 < fields.size() ? '|' : '\n');
  };
  for (std::size_t i = 0; i < fields.size(); ++i) add(table.names()[fields[i].column], i);
  table.scan(fields, [&](const std::shared_ptr<const Block>& block) {
    for (std::size_t row = 0; row < block->rows(); ++row) {
      outcome.lines.push_back(block->first_line + block->line_offsets[row]);
      for (std::size_t i = 0; i < fields.size(); ++i) {
        add(cell_shown(*block, row, i, fields[i].reading), i);
      }
    }
    return Work();
  });
  return outcome;
}

}  // namespace

Outcome read_paths(const std::vector<std::string>& paths, const ReadOptions& options,
                   const std::vector<std::string>& columns) {
  const Heard heard;
  Outcome outcome;
  const std::string error = error_of([&] {
    Sources sources;
    for (const std::string& path : paths) sources.push_back(std::make_shared<Source>(path));
    Table table(sources, options);
    outcome = read_table(table, columns);
  });
  if (error != "no error") outcome.text = "error: " + error;
  outcome.notes = heard.notes;
  outcome.warnings = heard.warnings;
  return outcome;
}

Outcome read_texts(const std::vector<std::string>& texts, const ReadOptions& options,
                   const std::vector<std::string>& columns) {
  Scratch scratch;
  std::vector<std::string> paths(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    paths[i] = scratch.write(fmt::format("{}.csv", i + 1), texts[i]);
  }
  return read_paths(paths, options, columns);
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

testing::Matcher<const std::string&> says(const std::vector<std::string>& parts) {
  std::vector<testing::Matcher<const std::string&>> matchers(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) matchers[i] = testing::HasSubstr(parts[i]);
  return testing::AllOfArray(matchers);
}

}  // namespace basisfit
