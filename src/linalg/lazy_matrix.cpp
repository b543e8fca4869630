#include "linalg/lazy_matrix.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "linalg/triangle.h"
#include "support/parallel.h"

namespace basisfit {
namespace {

constexpr arma::uword kMostNumbersStoredAtOnce = 1 << 14;
/// Products take this many columns at a time, which then stay in the cache.
constexpr arma::uword kColumnsPerPanel = 64;

}  // namespace

struct LazyMatrix::Shared {
  Rule rule;
  arma::mat stored;
  std::atomic<bool> is_stored = false, is_measured = false;
  arma::vec first_row, lengths;
  std::mutex mutex;
};

LazyMatrix::LazyMatrix(arma::mat stored)
    : n_rows(stored.n_rows), n_cols(stored.n_cols), shared_(std::make_shared<Shared>()) {
  shared_->stored = std::move(stored);
  shared_->is_stored = true;
}

LazyMatrix::LazyMatrix(arma::uword rows, arma::uword columns, Rule rule)
    : n_rows(rows), n_cols(columns), shared_(std::make_shared<Shared>()) {
  shared_->rule = std::move(rule);
  if (rows * columns <= kMostNumbersStoredAtOnce) *this = copy();
}

bool LazyMatrix::is_stored() const { return shared_->is_stored; }

const arma::mat& LazyMatrix::whole() const {
  if (is_stored()) return shared_->stored;
  const std::scoped_lock lock(shared_->mutex);
  if (!is_stored()) shared_->stored = copy();
  shared_->is_stored = true;
  return shared_->stored;
}

arma::mat LazyMatrix::copy() const {
  arma::mat all(n_rows, n_cols, arma::fill::none);
  for (arma::uword j = 0; j < n_cols && n_rows > 0; ++j) copy_column(j, all.colptr(j));
  return all;
}

arma::vec LazyMatrix::col(arma::uword column) const {
  arma::vec values(n_rows, arma::fill::none);
  if (n_rows > 0) copy_column(column, values.memptr());
  return values;
}

void LazyMatrix::copy_column(arma::uword column, double* out) const {
  if (!is_stored()) return shared_->rule(column, out);
  std::copy_n(shared_->stored.memptr() + column * n_rows, n_rows, out);
}

arma::mat LazyMatrix::columns(const arma::uvec& chosen) const {
  arma::mat panel(n_rows, chosen.n_elem, arma::fill::none);
  for (arma::uword k = 0; k < chosen.n_elem; ++k) copy_column(chosen[k], panel.colptr(k));
  return panel;
}

LazyMatrix LazyMatrix::edited(Rule edit) const {
  const auto rule = [source = *this, change = std::move(edit)](arma::uword column, double* out) {
    source.copy_column(column, out);
    change(column, out);
  };
  const LazyMatrix result(n_rows, n_cols, rule);
  return shared_->rule ? result : LazyMatrix(result.copy());
}

const LazyMatrix::Shared& LazyMatrix::measured() const {
  if (shared_->is_measured) return *shared_;
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->is_measured) return *shared_;
  shared_->first_row.zeros(n_cols);
  shared_->lengths.zeros(n_cols);
  in_stretches(n_cols, n_rows, [&](std::size_t first, std::size_t end) {
    arma::vec column(n_rows, arma::fill::none);
    for (arma::uword j = first; j < end && n_rows > 0; ++j) {
      copy_column(j, column.memptr());
      shared_->first_row[j] = column[0];
      shared_->lengths[j] = length(column.memptr() + 1, n_rows - 1);
    }
  });
  shared_->is_measured = true;
  return *shared_;
}

void LazyMatrix::set_measures(arma::vec first_row, arma::vec lengths_below_first_row) {
  shared_->first_row = std::move(first_row);
  shared_->lengths = std::move(lengths_below_first_row);
  shared_->is_measured = true;
}

const arma::vec& LazyMatrix::first_row() const { return measured().first_row; }
const arma::vec& LazyMatrix::lengths_below_first_row() const { return measured().lengths; }

arma::mat LazyMatrix::times(const arma::mat& x) const {
  if (is_stored()) return shared_->stored * x;
  const arma::uvec used = arma::find(arma::any(x != 0.0, 1));
  arma::mat product(n_rows, x.n_cols, arma::fill::zeros);
  for (arma::uword first = 0; first < used.n_elem; first += kColumnsPerPanel) {
    const arma::uvec some = used.subvec(first, std::min(first + kColumnsPerPanel, used.n_elem) - 1);
    product += columns(some) * x.rows(some);
  }
  return product;
}

arma::mat LazyMatrix::transposed_times(const arma::mat& v) const {
  if (is_stored()) return shared_->stored.t() * v;
  arma::mat product(n_cols, v.n_cols, arma::fill::none);
  const arma::uword panels = (n_cols + kColumnsPerPanel - 1) / kColumnsPerPanel;
  in_stretches(panels, kColumnsPerPanel * n_rows, [&](std::size_t panel, std::size_t end) {
    for (; panel < end; ++panel) {
      const arma::uword first = panel * kColumnsPerPanel,
                        last = std::min(first + kColumnsPerPanel, n_cols) - 1;
      product.rows(first, last) = columns(arma::regspace<arma::uvec>(first, last)).t() * v;
    }
  });
  return product;
}

}  // namespace basisfit
