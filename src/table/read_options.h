#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "table/notation.h"

namespace basisfit {

/// How files are written. What is left unset is detected, file by file.
struct ReadOptions {
  std::optional<char> delimiter;  ///< A space stands for runs of spaces and tabs.
  std::optional<bool> header;
  std::optional<std::size_t> skip;  ///< Lines above the table.
  std::size_t skip_footer = 0;      ///< Lines below it, not counting blank ones.
  std::optional<char> comment;      ///< Starts the lines that are skipped wherever they are.
  std::optional<char> decimal;
  std::string encoding;     ///< A name that iconv knows; empty for UTF-8.
  std::string date_format;  ///< As for strptime, such as "%d/%m/%Y".
  std::vector<std::string> missing_words;
  bool default_missing_words = true;  ///< NA, null and the like are missing too.
  /// By column name, how a model's training rows were written. It decides what a file leaves open.
  std::map<std::string, Notation> remembered;
  std::size_t chunk_bytes = 1 << 20;
};

}  // namespace basisfit
