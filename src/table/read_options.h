#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "table/notation.h"

namespace basisfit {

/// "train=F" or "year>2015".
struct Condition {
  std::string column;
  std::string relation;  ///< =, !=, <, >, <= or >=
  std::string value;
};

/// The date format under which numbers such as 20240130 stay numbers.
inline constexpr std::string_view kNoDateFormat = "none";

/// How files are written. What is left unset is detected, file by file.
struct ReadOptions {
  std::optional<char> delimiter;  ///< A space stands for runs of spaces and tabs.
  std::optional<bool> header;
  std::optional<std::size_t> skip;  ///< Lines above the table.
  /// Lines below it, not counting blank ones. With 0, rows that add up are kept too.
  std::optional<std::size_t> skip_footer;
  std::optional<char> comment;     ///< Starts the lines that are skipped wherever they are.
  bool keeps_marked_rows = false;  ///< Rows that start like comments are data.
  std::optional<char> decimal;
  std::string encoding;     ///< A name that iconv knows; empty for UTF-8.
  std::string date_format;  ///< As for strptime, such as "%d/%m/%Y".
  std::vector<std::string> missing_words;
  bool default_missing_words = true;     ///< NA, null and the like are missing too.
  std::vector<std::string> level_words;  ///< Default missing words that are levels after all.
  std::vector<Condition> where;          ///< Only the rows that meet all count.
  bool may_be_cut = false;               ///< The rows may be the end of a longer table.
  /// The columns that the command or the model names. They tell the header and the separator.
  std::vector<std::string> wanted;
  /// Names such as firm:year. Unless the table has it, each becomes a column of combinations.
  std::vector<std::string> combinations;
  /// By column name, the levels that a model matches in any case.
  std::map<std::string, std::vector<std::string>> caseless_levels;
  /// By column name, how a model's training rows were written. It decides what a file leaves open.
  std::map<std::string, Notation> remembered;
  std::size_t chunk_bytes = 1 << 20;
};

}  // namespace basisfit
