#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace basisfit {

/// How files are written. What is left unset is detected, file by file.
struct ReadOptions {
  std::optional<char> delimiter;  ///< A space stands for runs of spaces and tabs.
  std::optional<bool> header;
  std::optional<std::size_t> skip;  ///< Lines above the table.
  std::optional<char> decimal;
  std::string encoding;     ///< A name that iconv knows; empty for UTF-8.
  std::string date_format;  ///< As for strptime, such as "%d/%m/%Y".
  std::vector<std::string> missing_words;
  std::size_t chunk_bytes = 1 << 20;
};

}  // namespace basisfit
