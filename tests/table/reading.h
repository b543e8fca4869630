#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "harness/fed_pipe.h"
#include "harness/heard.h"
#include "harness/scratch.h"
#include "table/table.h"

namespace basisfit {

/// What reading some columns of a table, each as its kind, came to.
struct Outcome {
  /// A line of names and one per row, with | between cells. Dates are in ISO 8601, categories in
  /// <>, and a missing value is ?. After an error, its message and hint.
  std::string text;
  std::vector<std::uint64_t> lines;  ///< Where the rows start.
  bool has_row_labels = false;
  std::string notes, warnings;
};

/// Reads the columns named, or else all that have values.
Outcome read_paths(const std::vector<std::string>& paths, const ReadOptions& options = {},
                   const std::vector<std::string>& columns = {});

/// The same for files 1.csv, 2.csv… with these contents.
Outcome read_texts(const std::vector<std::string>& texts, const ReadOptions& options = {},
                   const std::vector<std::string>& columns = {});

inline Outcome read_text(const std::string& text, const ReadOptions& options = {},
                         const std::vector<std::string>& columns = {}) {
  return read_texts({text}, options, columns);
}

inline std::string shown(const std::string& text, const ReadOptions& options = {}) {
  return read_text(text, options).text;
}

/// Default options but for one.
template <class Member, class Value = Member>
ReadOptions with(Member ReadOptions::*member, const Value& value) {
  ReadOptions options;
  options.*member = value;
  return options;
}

std::string repeated(const std::string& text, std::size_t times);

/// Matches text that holds all of `parts`.
testing::Matcher<const std::string&> says(const std::vector<std::string>& parts);

}  // namespace basisfit
