#include "table/totals.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "table/missing.h"

namespace basisfit {

bool is_total_label(std::string_view text) {
  constexpr std::array<std::string_view, 7> kLabels{"total",   "totals", "grand total", "sum",
                                                    "overall", "summe",  "gesamt"};
  if (text.ends_with(':')) text.remove_suffix(1);
  return std::ranges::any_of(kLabels,
                             [&](std::string_view label) { return same_word(text, label); });
}

void TotalsCheck::Tally::include(double value) {
  if (std::isnan(value)) return;
  sum += value;
  largest = std::max(largest, std::abs(value));
}

TotalsCheck::TotalsCheck(const Block& block, const std::vector<Field>& fields, bool is_labelled)
    : rows_(block.rows()), is_labelled_(is_labelled) {
  constexpr std::size_t kEnoughFields = 4;
  for (std::size_t i = 0; i < fields.size() && rows_ > 0 && tallies_.size() < kEnoughFields; ++i) {
    if (fields[i].reading != Reading::number) continue;
    Tally tally{.last = block.row(rows_ - 1)[i]};
    for (std::size_t row = 0; row + 1 < rows_; ++row) tally.include(block.row(row)[i]);
    tallies_.push_back(tally);
  }
}

void TotalsCheck::append(const TotalsCheck& later) {
  if (later.rows_ == 0) return;
  tallies_.resize(later.tallies_.size());
  for (std::size_t i = 0; i < tallies_.size(); ++i) {
    Tally& tally = tallies_[i];
    tally.include(tally.last);
    tally.sum += later.tallies_[i].sum;
    tally.largest = std::max(tally.largest, later.tallies_[i].largest);
    tally.last = later.tallies_[i].last;
  }
  rows_ += later.rows_;
  is_labelled_ = later.is_labelled_;
}

bool TotalsCheck::last_row_is_total() const {
  if (is_labelled_ && rows_ > 2) return true;
  std::size_t telling = 0;
  std::size_t sums = 0;
  for (const auto& [sum, largest, last] : tallies_) {
    // Zeros, and a value that occurs twice among zeros, add up by chance.
    if (std::isnan(last) || last == 0 || std::abs(last) == largest) continue;
    ++telling;
    // A value far above the rest is a total even if they were rounded after it was taken.
    const bool towers = std::abs(last) > 3 * largest;
    if (std::abs(sum - last) > (towers ? 1e-3 : 1e-9) * std::abs(last)) continue;
    if (towers && rows_ > 5) return true;
    ++sums;
  }
  return rows_ > 3 && sums > 0 && (sums == telling || (sums >= 2 && 2 * sums >= telling));
}

}  // namespace basisfit
