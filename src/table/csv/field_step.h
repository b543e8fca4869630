#pragma once

#include <cstdint>

namespace basisfit {

/// How one field is taken from a record. A parser has these in the order of the columns.
struct FieldStep {
  std::uint32_t column;
  std::uint32_t field;
  /// From here on, how many columns in a row are fields in a row, of bare numbers with this mark.
  std::uint32_t run;
  char decimal;
  bool is_category;
};

}  // namespace basisfit
