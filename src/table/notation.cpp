#include "table/notation.h"

namespace basisfit {

std::string_view level_key(std::string_view level) {
  const std::size_t first_digit = level.starts_with('-') ? 1 : 0;
  std::size_t mark = first_digit;
  while (mark < level.size() && level[mark] >= '0' && level[mark] <= '9') ++mark;
  if (mark == level.size() || mark == first_digit) return level;
  const std::string_view fraction = level.substr(mark + 1);
  const bool is_zero = !fraction.empty() && fraction.find_first_not_of('0') == fraction.npos;
  const bool is_decimal = level[mark] == '.' || (level[mark] == ',' && fraction != "000");
  return is_zero && is_decimal ? level.substr(0, mark) : level;
}

}  // namespace basisfit
