#include "linalg/mostly_zeros.h"

#include <algorithm>
#include <array>
#include "linalg/add_scaled.h"
#include "support/parallel.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

/// So many rows of the left matrix stay in the cache, and their sums in registers.
constexpr arma::uword kPanel = 16;
using PanelColumn = std::array<double, kPanel>;

BASISFIT_VECTORIZED PanelColumn sum_of_columns(const arma::mat& panel,
                                               std::span<const MostlyZeros::Entry> factors) {
  PanelColumn sum{};
  for (const auto& [column, factor] : factors) {
    for (arma::uword i = 0; i < kPanel; i += 4) {
      Four values;
      std::memcpy(&values, panel.colptr(column) + i, sizeof values);
      add_four(&sum[i], factor, values);
    }
  }
  return sum;
}

BASISFIT_VECTORIZED void add_to_columns(arma::mat& panel,
                                        std::span<const MostlyZeros::Entry> factors, double scale,
                                        const PanelColumn& added) {
  for (const auto& [column, factor] : factors) {
    for (arma::uword i = 0; i < kPanel; i += 4) {
      Four values;
      std::memcpy(&values, &added[i], sizeof values);
      add_four(panel.colptr(column) + i, scale * factor, values);
    }
  }
}

/// A product of `width` columns. `multiply(panel, product)` adds that of `kPanel` rows of `left`.
template <class Multiply>
arma::mat by_panels(const arma::mat& left, arma::uword width, const Multiply& multiply) {
  arma::mat product(left.n_rows, width, arma::fill::none);
  in_stretches(
      (left.n_rows + kPanel - 1) / kPanel, kPanel * width, [&](arma::uword k, arma::uword end) {
        arma::mat panel(kPanel, left.n_cols, arma::fill::zeros), own;
        for (; k < end; ++k) {
          const arma::uword first = k * kPanel, count = std::min(kPanel, left.n_rows - first);
          panel.head_rows(count) = left.rows(first, first + count - 1);
          own.zeros(kPanel, width);
          multiply(panel, own);
          product.rows(first, first + count - 1) = own.head_rows(count);
        }
      });
  return product;
}

}  // namespace

bool is_mostly_zeros(const arma::mat& matrix) {
  constexpr arma::uword kLeastRows = 200, kColumnsSampled = 16, kRowsPerValue = 6;
  if (matrix.n_rows < kLeastRows || matrix.n_cols == 0) return false;
  arma::uword values = 0;
  for (arma::uword k = 1; k <= kColumnsSampled; ++k)
    values += arma::accu(matrix.col((k * matrix.n_cols - 1) / kColumnsSampled) != 0);
  return values * kRowsPerValue < kColumnsSampled * matrix.n_rows;
}

MostlyZeros::MostlyZeros(const arma::mat& matrix) : matrix_(matrix) {
  if (!is_mostly_zeros(matrix)) return;
  starts_.resize(matrix.n_cols + 1);
  for (arma::uword k = 0; k < matrix.n_cols; ++k) {
    const double* const values = matrix.colptr(k);
    for (arma::uword i = 0, count = matrix.n_rows; i < count; ++i) {
      if (values[i] != 0) entries_.push_back({i, values[i]});
    }
    starts_[k + 1] = entries_.size();
  }
}

std::span<const MostlyZeros::Entry> MostlyZeros::entries(arma::uword column,
                                                         arma::uword rows) const {
  std::size_t end = starts_[column + 1];
  while (end > starts_[column] && entries_[end - 1].row >= rows) --end;
  return {entries_.data() + starts_[column], entries_.data() + end};
}

void MostlyZeros::add_outer_products(const arma::vec& c, arma::mat& sums) const {
  if (is_dense()) {
    sums += (matrix_.each_row() % c.t()) * matrix_.t();
    return;
  }
  for (arma::uword k = 0; k < matrix_.n_cols; ++k) {
    const std::span<const Entry> z = entries(k, matrix_.n_rows);
    for (std::size_t j = 0; j < z.size(); ++j) {
      const double factor = c[k] * z[j].value;
      for (const Entry& above : z.first(j + 1))
        sums.at(above.row, z[j].row) += factor * above.value;
    }
  }
}

arma::vec MostlyZeros::times(const arma::vec& c) const {
  if (is_dense()) return matrix_ * c;
  arma::vec sum(matrix_.n_rows, arma::fill::zeros);
  for (arma::uword k = 0; k < matrix_.n_cols; ++k) {
    for (const Entry& z : entries(k, matrix_.n_rows)) sum[z.row] += c[k] * z.value;
  }
  return sum;
}

arma::mat MostlyZeros::premultiplied(const arma::mat& a) const {
  if (is_dense()) return arma::resize(a, a.n_rows, matrix_.n_rows) * matrix_;
  return by_panels(a, matrix_.n_cols, [&](const arma::mat& panel, arma::mat& product) {
    for (arma::uword k = 0; k < matrix_.n_cols; ++k)
      std::ranges::copy(sum_of_columns(panel, entries(k, a.n_cols)), product.colptr(k));
  });
}

// The sum has far fewer zeros than Z, so it is formed only if it is small beside Z.
arma::mat MostlyZeros::premultiplied_outer_products(const arma::mat& a, const arma::vec& c) const {
  constexpr std::size_t kCostOfEntry = 8;  // In elements of the sum.
  if (is_dense() || kCostOfEntry * entries_.size() > a.n_cols * a.n_cols) {
    arma::mat sums(matrix_.n_rows, matrix_.n_rows, arma::fill::zeros);
    add_outer_products(c, sums);
    return a * arma::symmatu(sums.submat(0, 0, arma::size(a.n_cols, a.n_cols)));
  }
  return by_panels(a, a.n_cols, [&](const arma::mat& panel, arma::mat& product) {
    for (arma::uword k = 0; k < matrix_.n_cols; ++k) {
      const std::span<const Entry> z = entries(k, a.n_cols);
      add_to_columns(product, z, c[k], sum_of_columns(panel, z));
    }
  });
}

arma::vec MostlyZeros::quadratic_forms(const arma::mat& a) const {
  if (is_dense()) return arma::sum(premultiplied(a) % matrix_.head_rows(a.n_cols)).t();
  arma::vec forms(matrix_.n_cols, arma::fill::zeros);
  for (arma::uword k = 0; k < matrix_.n_cols; ++k) {
    const std::span<const Entry> z = entries(k, a.n_cols);
    for (const Entry& right : z) {
      for (const Entry& left : z) forms[k] += left.value * a.at(left.row, right.row) * right.value;
    }
  }
  return forms;
}

}  // namespace basisfit
