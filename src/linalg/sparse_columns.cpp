#include "linalg/sparse_columns.h"

#include <numeric>

namespace basisfit {

bool is_mostly_zeros(arma::uword height, double values_per_column) {
  constexpr arma::uword kLeastHeight = 200;
  constexpr double kRowsPerValue = 6;
  return height >= kLeastHeight && values_per_column * kRowsPerValue < static_cast<double>(height);
}

bool SparseColumns::is_mostly_zeros() const {
  return size() == 0 || basisfit::is_mostly_zeros(height_, static_cast<double>(entries_.size()) /
                                                               static_cast<double>(size()));
}

void SparseColumns::append(const arma::mat& columns) {
  for (arma::uword k = 0; k < columns.n_cols; ++k) {
    const double* const values = columns.colptr(k);
    for (arma::uword i = 0, count = height_; i < count; ++i) {
      if (values[i] != 0) entries_.push_back({i, values[i]});
    }
    end_column();
  }
}

arma::mat SparseColumns::whole(arma::uword first, arma::uword count) const {
  arma::mat columns(height_, count, arma::fill::zeros);
  for (arma::uword k = 0; k < count; ++k) {
    for (const auto& [row, value] : (*this)[first + k]) columns.at(row, k) = value;
  }
  return columns;
}

SparseColumns SparseColumns::transposed() const {
  SparseColumns rows(size());
  rows.entries_.resize(entries_.size());
  rows.starts_.resize(height_ + 1);
  for (const Entry& entry : entries_) ++rows.starts_[entry.row + 1];
  std::partial_sum(rows.starts_.begin(), rows.starts_.end(), rows.starts_.begin());
  std::vector<std::size_t> next = rows.starts_;
  for (arma::uword k = 0; k < size(); ++k) {
    for (const auto& [row, value] : (*this)[k]) rows.entries_[next[row]++] = {k, value};
  }
  return rows;
}

}  // namespace basisfit
