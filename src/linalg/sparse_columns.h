#pragma once

#include <span>
#include <vector>

#include "linalg/matrix.h"

namespace basisfit {

/// Whether columns of this height, with so many values each, are quicker to use without their
/// zeros.
bool is_mostly_zeros(arma::uword height, double values_per_column);

/// A matrix as the values in each column that are not 0. It grows column by column.
class SparseColumns {
 public:
  struct Entry {
    arma::uword row;
    double value;
  };
  using Column = std::span<const Entry>;  ///< Its rows ascend.

  explicit SparseColumns(arma::uword height) : height_(height) {}

  /// Adds to the column that is not yet ended. Rows must not descend.
  void add(arma::uword row, double value) {
    if (entries_.size() > starts_.back() && entries_.back().row == row) {
      entries_.back().value += value;
    } else if (value != 0) {
      entries_.push_back({row, value});
    }
  }
  void end_column() { starts_.push_back(entries_.size()); }
  void append(const arma::mat& columns);

  [[nodiscard]] arma::uword height() const { return height_; }
  [[nodiscard]] arma::uword size() const { return starts_.size() - 1; }
  [[nodiscard]] Column operator[](arma::uword k) const {
    return {entries_.data() + starts_[k], entries_.data() + starts_[k + 1]};
  }
  /// Of all columns.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] bool is_mostly_zeros() const;

  /// Some columns with all their zeros.
  [[nodiscard]] arma::mat whole(arma::uword first, arma::uword count) const;
  [[nodiscard]] SparseColumns transposed() const;

 private:
  arma::uword height_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> starts_{0};  ///< Of each column's entries, and their end.
};

/// Calls `visit(row, a[row], b[row])` for each row in which either has an entry.
template <class Visit>
void for_each_in_either(SparseColumns::Column a, SparseColumns::Column b, const Visit& visit) {
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool in_a = j == b.size() || (i < a.size() && a[i].row <= b[j].row),
               in_b = i == a.size() || (j < b.size() && b[j].row <= a[i].row);
    visit(in_a ? a[i].row : b[j].row, in_a ? a[i].value : 0.0, in_b ? b[j].value : 0.0);
    i += in_a ? 1 : 0;
    j += in_b ? 1 : 0;
  }
}

}  // namespace basisfit
