#include "summary/summary.h"

#include <algorithm>
#include <utility>

#include "linalg/cross_products.h"
#include "linalg/triangle.h"
#include "support/memory.h"
#include "support/prefetch.h"
#include "support/vectorized.h"

namespace basisfit {
namespace {

// With fewer rows at a time, the matrix routines wait for memory.
constexpr std::size_t kRowsWorthABlock = 256;
constexpr double kLeastProduct = 1e-250;

[[gnu::always_inline]] inline bool is_tiny(double value) {
  return (value != 0) & (value * value < kLeastProduct);
}

BASISFIT_VECTORIZED bool has_tiny_value(const arma::mat& values) {
  std::uint64_t found = 0;
  for (const double value : values) found |= is_tiny(value);
  return found != 0;
}

BASISFIT_VECTORIZED arma::uvec nonzero_rows(const arma::mat& matrix) {
  arma::uvec is_used(matrix.n_rows, arma::fill::zeros);
  arma::uword* const marks = is_used.memptr();
  const arma::uword rows = matrix.n_rows;
  for (arma::uword k = 0; k < matrix.n_cols; ++k) {
    const double* const column = matrix.colptr(k);
    for (arma::uword i = 0; i < rows; ++i) marks[i] |= column[i] != 0 ? 1 : 0;
  }
  return arma::find(is_used);
}

}  // namespace

Totals totals_of(const arma::vec& weights) {
  Totals totals{weights.n_elem, 0, 0};
  // Logarithms are slow, so one serves a product of many weights.
  const auto is_moderate = [](double value) { return value > 1e-100 && value < 1e100; };
  double product = 1;
  for (const double weight : weights) {
    totals.weight += weight;
    if (!is_moderate(product * weight)) totals.log_weight += std::log(std::exchange(product, 1));
    product *= weight;
  }
  totals.log_weight += std::log(product);
  return totals;
}

Summary Summary::blank() const {
  Summary empty(factorization_, shift_, targets_);
  empty.crossed_ = crossed_;
  return empty;
}

void Summary::add_rows(MixedMatrix rows, const Totals& totals) {
  totals_ += totals;
  kept_count_ += rows.rows();
  kept_.push_back(std::make_shared<MixedMatrix>(std::move(rows)));
  compress_if_due();
}

void Summary::add_by_level(arma::mat rows, const arma::vec& weights,
                           std::span<const std::uint64_t> levels, const Totals& totals) {
  if (has_sparse_levels())
    return add_by_level(CompactMatrix(std::move(rows)), weights, levels, totals);
  if (!levels_) levels_ = std::make_shared<LevelMeans>(width());
  if (levels_.use_count() > 1) levels_ = std::make_shared<LevelMeans>(*levels_);
  const std::size_t within = levels_->join(rows, weights, levels);
  totals_ += totals;
  if (square_.is_empty()) square_.zeros(width(), width());
  if (within == 0) return;
  const arma::mat left(rows.memptr(), width(), within, false, true);
  if (factorization_ == Factorization::qr) return add_rows(MixedMatrix(left.t()), {});
  add_outer_products(left, square_);
  // The constant has no variation within a level.
  if (arma::vec(square_.diag()).tail(width() - 1).min() < kLeastProduct)
    underflowed_ = underflowed_ || has_tiny_value(left);
}

// QR could not take the excess off again.
void Summary::add_by_level(const CompactMatrix& rows, const arma::vec& weights,
                           std::span<const std::uint64_t> levels, const Totals& totals) {
  if (factorization_ == Factorization::qr || !(rows.is_sparse() || has_sparse_levels()))
    return add_by_level(rows.whole(), weights, levels, totals);
  totals_ += totals;
  if (const std::shared_ptr<const LevelMeans> earlier = std::exchange(levels_, nullptr))
    add_to_sums(*earlier->means().sparse(), earlier->weights(), earlier->levels());
  add_to_sums(*rows.sparse(), weights, levels);
}

void Summary::add_to_sums(const SparseColumns& rows, const arma::vec& weights,
                          std::span<const std::uint64_t> levels) {
  if (!sums_) sums_ = std::make_shared<LevelSums>(width());
  if (sums_.use_count() > 1) sums_ = std::make_shared<LevelSums>(*sums_);
  add_sparse_products(1, CompactMatrix(sums_->join(rows, weights, levels)));
}

void Summary::add_sparse_products(double sign, const CompactMatrix& rows) {
  if (square_.is_empty()) square_.zeros(width(), width());
  rows.add_outer_products(arma::vec(rows.size()).fill(sign), square_);
  const std::shared_ptr<const SparseColumns> values = rows.sparse();
  for (const auto& [term, value] : values->entries())
    underflowed_ = underflowed_ || (is_tiny(value) && square_.at(term, term) < kLeastProduct);
}

void Summary::settle_sums() {
  LevelSums sums = sums_.use_count() > 1 ? LevelSums(*sums_) : std::move(*sums_);
  sums_.reset();
  const arma::vec squares = square_.diag();
  add_sparse_products(-1, CompactMatrix(sums.excess()));
  note_cancelled(squares - square_.diag());
  levels_ = std::make_shared<LevelMeans>(std::move(sums).means());
}

void Summary::note_cancelled(const arma::vec& squares) {
  if (!squares.is_empty()) cancelled_ = cancelled_.is_empty() ? squares : cancelled_ + squares;
}

void Summary::expect_levels(std::size_t count) {
  levels_ = std::make_shared<LevelMeans>(width(), count);
}

Summary Summary::within_levels_and(const CompactMatrix& rows) const {
  Summary result = blank();
  result.add_triangle(square_, totals_);
  result.inherit(inherited_);
  result.underflowed_ = underflowed_;
  result.cancelled_ = cancelled_;
  if (rows.is_sparse() && factorization_ == Factorization::cholesky) {
    result.add_sparse_products(1, rows);
  } else {
    result.add_rows(MixedMatrix(rows.transposed().copy()), {});
  }
  result.finish();
  return result;
}

void Summary::add_triangle(const arma::mat& triangle, const Totals& totals) {
  totals_ += totals;
  add_square(triangle);
}

void Summary::inherit(const arma::vec& magnitudes) {
  if (magnitudes.is_empty()) return;
  inherited_ = inherited_.is_empty() ? magnitudes : arma::hypot(inherited_, magnitudes);
}

void Summary::add(const Summary& other) {
  totals_ += other.totals_;
  inherit(other.inherited_);
  note_cancelled(other.cancelled_);
  underflowed_ = underflowed_ || other.underflowed_;
  if (!other.square_.is_empty()) add_square(other.square_);
  kept_.insert(kept_.end(), other.kept_.begin(), other.kept_.end());
  spreads_.insert(spreads_.end(), other.spreads_.begin(), other.spreads_.end());
  kept_count_ += other.kept_count_;
  if (!levels_ && !sums_) {
    levels_ = other.levels_;
  } else if (const auto& more = other.levels_) {
    add_by_level(more->means(), more->weights(), more->levels(), {});
  }
  compress_if_due();
}

void Summary::add_square(const arma::mat& square) {
  if (square_.is_empty()) {
    square_ = square;
  } else if (factorization_ == Factorization::qr) {
    add_to_triangle(square_, square, true);
  } else {
    square_ += square;
  }
}

// The rows are kept until they take more room than the square would.
void Summary::compress_if_due() {
  if (kept_.empty()) return;
  const std::size_t per_row = kept_.front()->dense.n_cols + 2 * kept_.front()->local.n_cols;
  if (square_.is_empty() ? kept_count_ > terms() && kept_count_ * per_row > terms() * width()
                         : kept_count_ >= kRowsWorthABlock) {
    compress();
  }
}

void Summary::finish() {
  if (sums_) settle_sums();
  if (!square_.is_empty() || kept_count_ > terms()) compress();
}

/// Visits the kept rows in order, with small pieces joined.
template <class Visit>
void Summary::for_each_block(const Visit& visit) const {
  // Joining the pieces of very wide rows would only copy them.
  constexpr std::size_t kMostNumbersJoined = 1 << 21;
  for (auto first = kept_.begin(); first != kept_.end();) {
    const std::size_t enough =
        std::min<std::size_t>(kRowsWorthABlock, 1 + kMostNumbersJoined / (*first)->dense.n_cols);
    auto last = first;
    for (std::size_t rows = 0; last != kept_.end() && rows < enough;) rows += (*last++)->rows();
    if (last - first == 1) {
      visit(**first);
    } else {
      visit(stacked({first, last}));
    }
    first = last;
  }
}

void Summary::compress() {
  if (square_.is_empty()) square_.zeros(width(), width());
  for_each_block([&](const MixedMatrix& rows) { add_to_square(rows); });
  kept_.clear();
  spreads_.clear();
  kept_count_ = 0;
}

void Summary::add_to_square(const MixedMatrix& rows) {
  if (factorization_ == Factorization::qr) return add_to_triangle(square_, rows.full());
  add_cross_products(rows, square_);
  for (arma::uword k = 0; k < rows.dense.n_cols && !underflowed_; ++k) {
    const arma::uword j = rows.column_of(k);
    underflowed_ = square_(j, j) < kLeastProduct && !rows.dense.col(k).is_zero();
  }
  underflowed_ = underflowed_ || has_tiny_value(rows.local);
}

arma::mat Summary::kept_rows() const {
  if (kept_.empty()) return arma::mat(0, width());
  MixedMatrix all = stacked(kept_);
  return all.is_dense() ? std::move(all.dense) : all.full();
}

void Summary::join_kept_rows() {
  // Spreads take the room of two rows.
  constexpr std::size_t kLeastRowsToMeasure = 32, kLeastWidthToMeasure = 1000;
  spreads_.clear();
  if (kept_.size() > 1) {
    kept_ = {std::make_shared<MixedMatrix>(stacked(kept_))};
    release_free_memory(kept_.front()->dense.n_elem * sizeof(double));
  }
  if (kept_count_ < kLeastRowsToMeasure || width() < kLeastWidthToMeasure ||
      !kept_.front()->is_dense())
    return;
  if (auto found = spreads_of(kept_.front()->dense)) spreads_.push_back(std::move(found));
}

std::optional<Spreads> Summary::spreads() const {
  return !kept_.empty() && spreads_.size() == kept_.size() ? pooled(spreads_) : std::nullopt;
}

LazyMatrix Summary::shared_rows() const {
  if (kept_.empty() || !kept_.front()->is_dense()) return kept_rows();
  return {kept_count_, width(), [pieces = kept_](arma::uword column, double* out) {
            for (const auto& piece : pieces) {
              if (column + 1 < piece->width)
                prefetch(piece->dense.colptr(column + 1), piece->rows());
              out = std::copy_n(piece->dense.colptr(column), piece->rows(), out);
            }
          }};
}

Summary Summary::for_target(std::size_t target) const {
  arma::uvec columns = arma::regspace<arma::uvec>(0, terms() + 1);
  columns.back() += target;
  Summary one(factorization_, arma::vec(shift()(columns)));
  one.underflowed_ = underflowed_;
  one.crossed_ = crossed_;
  if (!inherited_.is_empty()) one.inherited_ = inherited_(columns);
  if (!cancelled_.is_empty()) one.cancelled_ = cancelled_(columns);
  if (!square_.is_empty() && factorization_ == Factorization::cholesky) {
    one.add_triangle(square_(columns, columns), totals_);
  } else if (totals_.rows > 0) {
    const arma::mat rows = square_.is_empty() ? kept_rows() : square_;
    one.add_rows(MixedMatrix(rows.cols(columns)), totals_);
  }
  if (levels_)
    one.add_by_level(levels_->means().rows(columns), levels_->weights(), levels_->levels(), {});
  one.finish();
  return one;
}

std::optional<Summary> Summary::without(Summary part) const {
  part.compress();
  if (arma::any(part.square_.diag() > 0.75 * square_.diag())) return {};
  part.square_ = square_ - part.square_;
  part.totals_ = {totals_.rows - part.totals_.rows, totals_.weight - part.totals_.weight,
                  totals_.log_weight - part.totals_.log_weight};
  return part;
}

arma::mat Summary::products_with(const arma::uvec& columns) const {
  arma::mat products(columns.n_elem, width(), arma::fill::zeros);
  for (arma::uword j = 0; j < square_.n_cols; ++j) {
    for (arma::uword i = 0; i < columns.n_elem; ++i)
      products.at(i, j) = square_.at(std::min(columns[i], j), std::max(columns[i], j));
  }
  for_each_block([&](const MixedMatrix& rows) {
    const arma::mat all = rows.full();
    products += all.cols(columns).t() * all;
  });
  return products;
}

std::vector<Wide> Summary::sums_of_squares(const arma::vec& anchor, arma::mat combinations) const {
  // The rows are shifted and not anchored, and the constant term makes up the difference.
  if (const arma::vec offset = shift() - anchor; !offset.is_zero()) {
    combinations.row(0) += offset.t() * combinations;
  }
  std::vector<Wide> sums(combinations.n_cols);
  const auto add_squares = [&](const arma::mat& values) {
    for (std::size_t k = 0; k < sums.size(); ++k) {
      const Wide norm = length(values.colptr(k), values.n_rows);
      sums[k] += norm * norm;
    }
  };
  const arma::uvec used = nonzero_rows(combinations);
  for_each_block([&](const MixedMatrix& rows) {
    if (!rows.is_dense()) return add_squares(rows.transposed_product(combinations.t()).t());
    // A lasso on wide data uses few of the columns.
    add_squares(2 * used.n_elem < width()
                    ? arma::mat(rows.dense.cols(used) * combinations.rows(used))
                    : rows.dense * combinations);
  });
  if (square_.is_empty()) return sums;
  if (factorization_ == Factorization::qr) {
    add_squares(square_ * combinations);
  } else {
    const arma::rowvec forms = arma::sum(combinations % (arma::symmatu(square_) * combinations));
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += std::max(forms(k), 0.0);
  }
  return sums;
}

Summary sum_of(const Summaries& summaries) {
  Summary sum = summaries.begin()->second.blank();
  for (const auto& entry : summaries) sum.add(entry.second);
  sum.finish();
  return sum;
}

}  // namespace basisfit
