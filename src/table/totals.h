#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "table/block.h"

namespace basisfit {

/// True for "Total", "Grand total:", "Sum" and the like.
bool is_total_label(std::string_view text);

/// Tells whether the last of some rows looks like the total of the others.
class TotalsCheck {
 public:
  TotalsCheck() = default;
  /// The rows of a block. `is_labelled` if the last one calls itself a total.
  TotalsCheck(const Block& block, const std::vector<Field>& fields, bool is_labelled);

  /// Adds rows that come after these.
  void append(const TotalsCheck& later);

  [[nodiscard]] bool last_row_is_total() const;

 private:
  /// The rows of one field of numbers.
  struct Tally {
    double sum = 0;      ///< Of all but the last.
    double largest = 0;  ///< In size, of all but the last.
    double last = 0;

    void include(double value);
  };

  std::vector<Tally> tallies_;
  std::size_t rows_ = 0;
  bool is_labelled_ = false;
};

}  // namespace basisfit
