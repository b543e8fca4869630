// A random table, written in any dialect and cut into chunks of any size, reads back the same.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "table/dates.h"
#include "table/reading.h"

namespace basisfit {
namespace {

/// From 0 to `count` − 1.
int any_below(int count) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, count)); }

std::string any_of(const std::vector<std::string>& choices) {
  return choices[any_below(int(choices.size()))];
}

struct Style {
  char delimiter = ",\t;| "[any_below(5)];
  char decimal = ".,"[any_below(2)];
  bool quotes_all = any_below(4) == 0;
  bool is_day_first = any_below(2) == 0;
  std::string padding = any_of({"", "", " "});
  std::string line_end = any_of({"\n", "\r\n", "\r"});
  std::string start = any_of({"", "\xef\xbb\xbf"});
  std::string comment = any_of({"", "# a, \"b; c"});

  [[nodiscard]] std::string cell(const std::string& text) const {
    const std::string special = std::string("\"\r\n") + delimiter + (delimiter == ' ' ? "\t" : "");
    const bool is_plain = text.find_first_of(special) == std::string::npos;
    if (is_plain && !quotes_all && !(text.empty() && delimiter == ' ')) return padding + text;
    std::string quoted = padding + '"';
    for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"' + padding;
  }
};

/// A value as the file has it, and as an Outcome shows it.
struct Value {
  std::string written, shown;
};

/// The first row settles the column's decimal mark and its order of day and month.
Value any_value(ColumnKind kind, const Style& dialect, bool is_first) {
  if (!is_first && any_below(8) == 0) return {any_of({"", "NA", "null", "?"}), "?"};
  if (kind == ColumnKind::number) {
    const double number = is_first ? 0.5 : (any_below(2'000'000) - 1'000'000) / 1000.0;
    Value value{fmt::format("{}", number), fmt::format("{}", number)};
    std::ranges::replace(value.written, '.', dialect.decimal);
    return value;
  }
  if (kind == ColumnKind::date) {
    const std::string iso = is_first ? "2024-01-30" : iso_date(any_below(40'000) - 10'000);
    const std::string day_first = iso.substr(8) + '/' + iso.substr(5, 2) + '/' + iso.substr(0, 4);
    return {dialect.is_day_first ? day_first : iso, iso};
  }
  std::string text = "a";
  for (int i = any_below(4); i > 0; --i) {
    text += any_of({"\"", ",", ";", "|", "\t", " ", "\n", "\r\n", "\r", "#", "7"}) + "é";
  }
  return {text, "<" + text + ">"};
}

std::uint64_t next_line(const std::string& text) {
  std::uint64_t line = 1;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) ++line;
  }
  return line;
}

/// A file, and what reading it should give.
struct Written {
  Style dialect;
  std::string text = dialect.start + dialect.comment + dialect.line_end;
  Outcome expected;

  void add_row(const std::vector<Value>& values) {
    for (const Value& value : values) {
      const bool is_last = &value == &values.back();
      text += dialect.cell(value.written) +
              (is_last ? dialect.line_end : std::string{dialect.delimiter});
      expected.text += value.shown + (is_last ? '\n' : '|');
    }
  }
};

Written any_table() {
  Written table;
  std::vector<ColumnKind> kinds(1 + any_below(4));
  std::vector<Value> row;
  for (ColumnKind& kind : kinds) {
    kind = std::array{ColumnKind::number, ColumnKind::date, ColumnKind::text}[any_below(3)];
    row.push_back({fmt::format("x{}", row.size()), fmt::format("x{}", row.size())});
  }
  row.push_back({"y", "y"});  // Never missing, so that no row is blank.
  table.add_row(row);
  for (int i = 0, rows = 1 + any_below(12); i < rows; ++i) {
    if (any_below(8) == 0) table.text += table.dialect.line_end;
    for (std::size_t j = 0; j < kinds.size(); ++j)
      row[j] = any_value(kinds[j], table.dialect, i == 0);
    row.back() = {std::to_string(i), std::to_string(i)};
    table.expected.lines.push_back(next_line(table.text));
    table.add_row(row);
  }
  if (any_below(2) == 0) table.text.resize(table.text.size() - table.dialect.line_end.size());
  return table;
}

RC_GTEST_PROP(RoundTrip, AnyDialectInChunksOfAnySize, ()) {
  const Written table = any_table();
  const ReadOptions options = with(&ReadOptions::chunk_bytes, 1U + any_below(200));
  RC_LOG() << table.text;
  const Outcome outcome = any_below(2) == 0 ? read_text(table.text, options)
                                            : read_paths({FedPipe(table.text).path()}, options);
  RC_ASSERT(outcome.text == table.expected.text);
  RC_ASSERT(outcome.lines == table.expected.lines);
}

}  // namespace
}  // namespace basisfit
