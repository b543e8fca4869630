#include "summary/shift.h"

#include <algorithm>

namespace basisfit {
namespace {

/// Evenly spaced rows of a batch that are in use: training rows, if it has any.
std::vector<std::uint32_t> sample_rows(const Batch& batch) {
  constexpr std::size_t kSampleSize = 31;
  const bool has_training = std::ranges::count(batch.keys, Role::training, &RowKey::role) > 0;
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < batch.rows(); ++row) {
    if (batch.keys[row].role == (has_training ? Role::training : Role::test)) rows.push_back(row);
  }
  const std::size_t count = std::min(rows.size(), kSampleSize);
  std::vector<std::uint32_t> sample(count);
  for (std::size_t k = 0; k < count; ++k) sample[k] = rows[k * rows.size() / count];
  return sample;
}

}  // namespace

// The median of each column. A median is one of the values, so a constant column becomes exactly
// 0, and no outlier drags the shift away from the rest. Cross products leave local columns
// unshifted, to spare their zeros, and monomials, so that their products repeat. If that costs
// digits, the condition number shows it.
Summary blank_summary(const DesignChunk& first, Factorization factorization,
                      const Moments* moments) {
  const std::vector<std::uint32_t> chosen = sample_rows(first.batch());
  const DesignBlock sample = first.block_of(chosen, 0);
  arma::vec shift(sample.terms.width + sample.targets.n_cols, arma::fill::zeros);
  MixedMatrix rows = shifted(sample.terms, sample.targets, shift.memptr());
  if (factorization == Factorization::qr && !first.basis().demeaned())
    rows = MixedMatrix(rows.full());
  rows.dense.transform([](double value) { return std::isfinite(value) ? value : 0; });
  for (arma::uword k = moments != nullptr ? moments->columns() : 1; k < rows.dense.n_cols; ++k) {
    double* values = rows.dense.colptr(k);
    std::nth_element(values, values + rows.rows() / 2, values + rows.rows());
    shift(rows.column_of(k)) = values[rows.rows() / 2];
  }
  Summary blank(factorization, shift, sample.targets.n_cols);
  if (const auto& demeaned = first.basis().demeaned(); demeaned && !demeaned->crossed.empty())
    blank.cross(demeaned->level_counts());
  return blank;
}

}  // namespace basisfit
