#include "linalg/compact_matrix.h"

#include <algorithm>
#include <array>

#include "linalg/add_scaled.h"
#include "support/parallel.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

using Entry = SparseColumns::Entry;

/// So many rows of the left matrix stay in the cache, and their sums in registers.
constexpr arma::uword kPanel = 16;
using PanelColumn = std::array<double, kPanel>;

BASISFIT_VECTORIZED PanelColumn sum_of_columns(const arma::mat& panel,
                                               SparseColumns::Column factors) {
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

BASISFIT_VECTORIZED void add_to_columns(arma::mat& panel, SparseColumns::Column factors,
                                        double scale, const PanelColumn& added) {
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
  constexpr arma::uword kColumnsSampled = 16;
  if (matrix.n_cols == 0 || !is_mostly_zeros(matrix.n_rows, 0)) return false;
  arma::uword values = 0;
  for (arma::uword k = 1; k <= kColumnsSampled; ++k)
    values += arma::accu(matrix.col((k * matrix.n_cols - 1) / kColumnsSampled) != 0);
  return is_mostly_zeros(matrix.n_rows, static_cast<double>(values) / kColumnsSampled);
}

CompactMatrix::CompactMatrix(arma::mat whole) : dense_(std::move(whole)) {
  if (!is_mostly_zeros(dense_)) return;
  sparse_ = sparse();
  const arma::mat released = std::move(dense_);
}

CompactMatrix::CompactMatrix(std::shared_ptr<const SparseColumns> columns) {
  if (columns->is_mostly_zeros()) {
    sparse_ = std::move(columns);
  } else {
    dense_ = columns->whole(0, columns->size());
  }
}

std::shared_ptr<const SparseColumns> CompactMatrix::sparse() const {
  if (sparse_) return sparse_;
  const auto columns = std::make_shared<SparseColumns>(height());
  columns->append(dense_);
  return columns;
}

LazyMatrix CompactMatrix::transposed() const {
  if (size() == 0) return arma::mat(0, height());  // Armadillo would step from a null pointer.
  if (!sparse_) return arma::mat(dense_.t());
  return {size(), height(), [rows = sparse_->transposed()](arma::uword row, double* out) {
            std::fill_n(out, rows.height(), 0.0);
            for (const auto& [column, value] : rows[row]) out[column] = value;
          }};
}

CompactMatrix CompactMatrix::changed(arma::uword height, const Change& change) const {
  const arma::uword at_once = 16 + (1 << 15) / this->height();  // They stay in the cache.
  SparseColumns columns(height);
  arma::mat whole(height, dense_.n_cols, arma::fill::none);
  for (arma::uword first = 0; first < size(); first += at_once) {
    const arma::uword count = std::min(at_once, size() - first);
    if (sparse_) {
      columns.append(change(sparse_->whole(first, count), first));
    } else {
      const arma::span some(first, first + count - 1);
      whole.cols(some) = change(dense_.cols(some), first);
    }
  }
  return sparse_ ? CompactMatrix(std::move(columns)) : CompactMatrix(std::move(whole));
}

CompactMatrix CompactMatrix::rows(const arma::uvec& chosen) const {
  return changed(chosen.n_elem, [&](const arma::mat& some, arma::uword) -> arma::mat {
    return some.rows(chosen);
  });
}

SparseColumns::Column CompactMatrix::entries(arma::uword column, arma::uword rows) const {
  SparseColumns::Column all = (*sparse_)[column];
  while (!all.empty() && all.back().row >= rows) all = all.first(all.size() - 1);
  return all;
}

void CompactMatrix::add_column(arma::uword k, double c, double* sums) const {
  if (!sparse_) return add_scaled(sums, c, dense_.colptr(k), dense_.n_rows);
  for (const auto& [row, value] : (*sparse_)[k]) sums[row] += c * value;
}

void CompactMatrix::add_outer_products(const arma::vec& c, arma::mat& sums) const {
  if (!sparse_) {
    sums += (dense_.each_row() % c.t()) * dense_.t();
    return;
  }
  for (arma::uword k = 0; k < size(); ++k) {
    const SparseColumns::Column z = (*sparse_)[k];
    for (std::size_t j = 0; j < z.size(); ++j) {
      const double factor = c[k] * z[j].value;
      for (const Entry& above : z.first(j + 1))
        sums.at(above.row, z[j].row) += factor * above.value;
    }
  }
}

arma::vec CompactMatrix::times(const arma::vec& c) const {
  if (!sparse_) return dense_ * c;
  arma::vec sum(height(), arma::fill::zeros);
  for (arma::uword k = 0; k < size(); ++k) add_column(k, c[k], sum.memptr());
  return sum;
}

arma::vec CompactMatrix::transposed_times(const arma::vec& u) const {
  if (!sparse_) return dense_.t() * u;
  arma::vec products(size(), arma::fill::zeros);
  for (arma::uword k = 0; k < size(); ++k) {
    for (const auto& [row, value] : (*sparse_)[k]) products[k] += value * u[row];
  }
  return products;
}

arma::mat CompactMatrix::premultiplied(const arma::mat& a) const {
  if (!sparse_) return arma::resize(a, a.n_rows, height()) * dense_;
  return by_panels(a, size(), [&](const arma::mat& panel, arma::mat& product) {
    for (arma::uword k = 0; k < size(); ++k)
      std::ranges::copy(sum_of_columns(panel, entries(k, a.n_cols)), product.colptr(k));
  });
}

// The sum has far fewer zeros than Z, so it is formed only if it is small beside Z.
arma::mat CompactMatrix::premultiplied_outer_products(const arma::mat& a,
                                                      const arma::vec& c) const {
  constexpr std::size_t kCostOfEntry = 8;  // In elements of the sum.
  if (!sparse_ || kCostOfEntry * sparse_->entries().size() > a.n_cols * a.n_cols) {
    arma::mat sums(height(), height(), arma::fill::zeros);
    add_outer_products(c, sums);
    return a * arma::symmatu(sums.submat(0, 0, arma::size(a.n_cols, a.n_cols)));
  }
  return by_panels(a, a.n_cols, [&](const arma::mat& panel, arma::mat& product) {
    for (arma::uword k = 0; k < size(); ++k) {
      const SparseColumns::Column z = entries(k, a.n_cols);
      add_to_columns(product, z, c[k], sum_of_columns(panel, z));
    }
  });
}

arma::vec CompactMatrix::quadratic_forms(const arma::mat& a) const {
  if (!sparse_) return arma::sum(premultiplied(a) % dense_.head_rows(a.n_cols)).t();
  arma::vec forms(size(), arma::fill::zeros);
  for (arma::uword k = 0; k < size(); ++k) {
    const SparseColumns::Column z = entries(k, a.n_cols);
    for (const Entry& right : z) {
      for (const Entry& left : z) forms[k] += left.value * a.at(left.row, right.row) * right.value;
    }
  }
  return forms;
}

}  // namespace basisfit
