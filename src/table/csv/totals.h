#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "table/block.h"

namespace basisfit {

/// True for "Total", "Grand total:", "Average" and the like.
bool is_total_label(std::string_view text);

/// Looks among the last rows of a file for one that is the total or the average of those above it.
class TotalsCheck {
 public:
  /// How many rows from the end are looked at. A footer may stand below a total.
  static constexpr std::size_t kLastRows = 8;

  static constexpr std::size_t kMostFields = 4;

  TotalsCheck() = default;
  /// These `fields` of a block. `labelled` is the first of its last rows that calls itself a total.
  TotalsCheck(const Block& block, const std::vector<std::size_t>& fields,
              std::optional<std::size_t> labelled);

  /// Adds rows that come after these, whose lines count from `first_line`.
  void append(const TotalsCheck& later, std::uint64_t first_line);

  /// The line of the first such row.
  [[nodiscard]] std::optional<std::uint64_t> suspect_line() const;

 private:
  /// The values of one field of numbers.
  struct Sum {
    double total = 0;
    double count = 0;
    double largest = 0;  ///< In size.
    double squares = 0;

    void add(double value);
    void add(const Sum& other);
  };

  struct Row {
    std::uint64_t line;
    bool is_labelled;
    std::vector<double> values;
  };

  static bool is_total(const Row& row, const std::vector<Sum>& above);
  static bool is_average(const Row& row, const std::vector<Sum>& above);

  std::vector<Sum> sums_;  ///< Of the rows above the last ones.
  std::deque<Row> last_rows_;
  std::size_t rows_ = 0;
};

}  // namespace basisfit
