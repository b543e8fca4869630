#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "table/block.h"
#include "table/csv/sniff/file_profile.h"
#include "table/csv/spelling.h"
#include "table/notation.h"

namespace basisfit {

/// Decides how a field of this file is read, and tells the user what was assumed. A flag comes
/// first, then the column's own cells, the file's other columns, and what a model remembers.
ColumnSpelling settle_spelling(FileProfile& profile, Field field);

/// What a model should remember of that.
Notation notation_of(FileProfile& profile, Field field);

/// How the files of a table have spelled the numbers of one column so far.
class SpellingAcrossFiles {
 public:
  /// Takes the next file. Refuses 42% beside 0.42, and a doubtful 1.234 beside 2,5.
  void add(const ColumnSpelling& spelling, const std::string& file, const std::string& column);

 private:
  std::optional<std::string_view> unit_sign_;
  bool has_decimal_comma_ = false;
  bool has_doubtful_point_ = false;
};

}  // namespace basisfit
