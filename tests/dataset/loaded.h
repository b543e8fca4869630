#pragma once

#include <memory>
#include <string>

#include "dataset/columns.h"
#include "dataset/survey.h"
#include "harness/scratch.h"

namespace basisfit {

/// A table with this text, in a file named data.csv.
class TextTable {
 public:
  explicit TextTable(const std::string& text, std::size_t chunk_bytes = ReadOptions().chunk_bytes)
      : table({std::make_shared<Source>(scratch.write("data.csv", text))}, options(chunk_bytes)) {}

  Scratch scratch;
  Table table;

 private:
  static ReadOptions options(std::size_t chunk_bytes) {
    ReadOptions options;
    options.chunk_bytes = chunk_bytes;
    return options;
  }
};

/// The same with its columns chosen.
struct Loaded : TextTable {
  explicit Loaded(const std::string& text, const RowRules& rules = {},
                  const ColumnChoice& choice = {},
                  std::size_t chunk_bytes = ReadOptions().chunk_bytes)
      : TextTable(text, chunk_bytes), schema(choose_columns(table, choice, rules)), rules_(rules) {}

  [[nodiscard]] Dataset dataset() { return {table, schema, rules_}; }

  /// Takes the survey, and its finished schema.
  std::vector<Profile> survey(const std::vector<std::size_t>& sampled = {}) {
    Survey taken = take_survey(dataset(), sampled);
    schema = std::move(taken.schema);
    return std::move(taken.profiles);
  }

  Schema schema;

 private:
  RowRules rules_;
};

/// A header, and then `line(i)` for i = 0 … rows − 1.
template <class Line>
std::string csv_of(std::string header, int rows, const Line& line) {
  header += '\n';
  for (int i = 0; i < rows; ++i) header.append(line(i)).append("\n");
  return header;
}

/// The defaults, but for one member.
template <class Options, class Member, class Value = Member>
Options with(Member Options::*member, const Value& value, Options options = {}) {
  options.*member = value;
  return options;
}

}  // namespace basisfit
