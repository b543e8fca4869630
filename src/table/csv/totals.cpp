#include "table/csv/totals.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/text.h"
#include "table/missing.h"

namespace basisfit {

bool is_total_label(std::string_view text) {
  constexpr std::array kLabels{
      "total", "totals", "grand total", "subtotal", "sum",     "overall", "average", "averages",
      "avg",   "mean",   "median",      "stdev",    "std dev", "summe",   "gesamt",  "mittelwert"};
  text = trimmed(text.substr(0, text.find_first_of(":.(")));
  return std::ranges::any_of(kLabels, [&](const char* label) { return same_word(text, label); });
}

void TotalsCheck::Sum::add(double value) {
  if (!std::isnan(value)) add({value, 1, std::abs(value), value * value});
}

void TotalsCheck::Sum::add(const Sum& other) {
  total += other.total;
  count += other.count;
  largest = std::max(largest, other.largest);
  squares += other.squares;
}

TotalsCheck::TotalsCheck(const Block& block, const std::vector<std::size_t>& fields,
                         std::optional<std::size_t> labelled)
    : rows_(block.rows()) {
  const std::size_t above = rows_ - std::min(rows_, kLastRows);
  for (std::size_t row = above; row < rows_; ++row) {
    last_rows_.push_back({block.line_offsets[row], row == labelled, {}});
  }
  // Side by side, so that no sum waits for its own last step.
  std::array<Sum, kMostFields> sums;
  std::array<std::size_t, kMostFields> places{};
  std::ranges::copy(fields, places.begin());
  for (std::size_t row = 0; row < above && !fields.empty(); ++row) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kMostFields; ++k) sums[k].add(block.row(row)[places[k]]);
  }
  sums_.assign(sums.begin(), sums.begin() + std::ssize(fields));
  for (std::size_t row = above; row < rows_; ++row) {
    for (const std::size_t i : fields) last_rows_[row - above].values.push_back(block.row(row)[i]);
  }
}

void TotalsCheck::append(const TotalsCheck& later, std::uint64_t first_line) {
  sums_.resize(later.sums_.size());
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i].add(later.sums_[i]);
  for (const Row& row : later.last_rows_) last_rows_.emplace_back(row).line += first_line;
  for (; last_rows_.size() > kLastRows; last_rows_.pop_front()) {
    for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i].add(last_rows_.front().values[i]);
  }
  rows_ += later.rows_;
}

std::optional<std::uint64_t> TotalsCheck::suspect_line() const {
  std::vector<Sum> above = sums_;
  std::size_t rows_above = rows_ - last_rows_.size();
  for (const Row& row : last_rows_) {
    // Among few rows, sums and averages occur by chance.
    const std::size_t fewest = rows_above + 1 == rows_ ? 3 : 5;
    if ((row.is_labelled && rows_above >= 2) || (rows_above >= fewest && is_total(row, above)) ||
        (rows_above >= 5 && is_average(row, above))) {
      return row.line;
    }
    for (std::size_t i = 0; i < above.size(); ++i) above[i].add(row.values[i]);
    ++rows_above;
  }
  return std::nullopt;
}

bool TotalsCheck::is_total(const Row& row, const std::vector<Sum>& above) {
  std::size_t telling = 0;
  std::size_t sums = 0;
  for (std::size_t i = 0; i < above.size(); ++i) {
    const double size = std::abs(row.values[i]);
    // Zeros, and a value that occurs twice among zeros, add up by chance.
    if (std::isnan(size) || size == 0 || size == above[i].largest) continue;
    ++telling;
    // A value far above the rest is a total even if they were rounded after it was taken.
    const bool towers = size > 3 * above[i].largest;
    if (std::abs(above[i].total - row.values[i]) > (towers ? 1e-3 : 1e-9) * size) continue;
    if (towers && above[i].count >= 5) return true;
    ++sums;
  }
  return sums > 0 && (sums == telling || (sums >= 2 && 2 * sums >= telling));
}

/// Every value must be its column's mean, to a small part of the spread, and two must vary.
bool TotalsCheck::is_average(const Row& row, const std::vector<Sum>& above) {
  std::size_t means = 0;
  for (std::size_t i = 0; i < above.size(); ++i) {
    const double mean = above[i].total / above[i].count;
    const double variance = above[i].squares / above[i].count - mean * mean;
    if (std::isnan(row.values[i]) || !(variance > 1e-12 * mean * mean)) continue;
    if (std::abs(row.values[i] - mean) > 2e-3 * std::sqrt(variance)) return false;
    if (row.values[i] != 0) ++means;  // Centred data may well have a row at the origin.
  }
  return means >= 2;
}

}  // namespace basisfit
