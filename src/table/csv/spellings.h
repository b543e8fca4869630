#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "table/csv/block_parser.h"

namespace basisfit {

/// How the files of a table have spelled the numbers of each field so far.
class Spellings {
 public:
  explicit Spellings(std::size_t fields) : fields_(fields) {}

  /// Takes the next file. Refuses 42% beside 0.42, and a doubtful 1.234 beside 2,5.
  void add(const BlockParser& parser);

 private:
  struct Spelling {
    std::optional<std::string_view> unit_sign;
    bool has_decimal_comma = false;
    bool has_doubtful_point = false;
  };

  std::vector<Spelling> fields_;
};

}  // namespace basisfit
