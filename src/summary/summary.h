#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "linalg/lazy_matrix.h"
#include "linalg/matrix.h"
#include "linalg/mixed_matrix.h"
#include "summary/level_sums.h"
#include "summary/spreads.h"
#include "support/precise.h"
#include "support/shared_list.h"

namespace basisfit {

/// How rows are compressed into a square. Cross products, with Cholesky's method afterwards, are
/// about four times as fast as QR, and lose twice the digits.
enum class Factorization { qr, cholesky };

/// Of a set of rows with weights v.
struct Totals {
  std::uint64_t rows = 0;
  double weight = 0;      ///< N = Σ v
  double log_weight = 0;  ///< Σ ln v

  void operator+=(const Totals& more) {
    rows += more.rows;
    weight += more.weight;
    log_weight += more.log_weight;
  }
};

Totals totals_of(const arma::vec& weights);

/// All that least squares needs of the rows Z = √v·([1, Φ, Y] − shift), where Y has a column per
/// target. Summaries add up.
///
/// It keeps the rows themselves while they are few, and from then on a square matrix: the R of
/// Z = QR, or the upper half of ZᵀZ.
///
/// If a category is demeaned, it keeps the means of its levels, and Z is what is left within them.
class Summary {
 public:
  /// The shift is near the data, so that sums do not cancel. Its first element is 0.
  Summary(Factorization factorization, const arma::vec& shift, std::size_t targets = 1)
      : Summary(factorization, std::make_shared<arma::vec>(shift), targets) {}

  /// Without rows, but otherwise alike.
  [[nodiscard]] Summary blank() const;

  /// Makes its levels the cells of categories that have so many levels each.
  void cross(std::vector<std::size_t> level_counts) { crossed_ = std::move(level_counts); }
  /// Those counts. Empty if it was not crossed.
  [[nodiscard]] const std::vector<std::size_t>& crossed() const { return crossed_.all(); }

  /// Rows of Z. Those that have local columns must all have the same.
  void add_rows(MixedMatrix rows, const Totals& totals);
  /// Rows, or means of rows, by level: a column of [1, Φ, Y] − shift for each.
  void add_by_level(arma::mat rows, const arma::vec& weights, std::span<const std::uint64_t> levels,
                    const Totals& totals);
  void add_by_level(const CompactMatrix& rows, const arma::vec& weights,
                    std::span<const std::uint64_t> levels, const Totals& totals);
  /// Makes room in a blank summary for the levels that are sure to come.
  void expect_levels(std::size_t count);
  /// Adds rows that QR has compressed already.
  void add_triangle(const arma::mat& triangle, const Totals& totals);
  /// Requires the same factorization and shift. One that has levels must be finished.
  void add(const Summary& other);
  /// Notes that rows which were added were computed from columns of these lengths.
  void inherit(const arma::vec& magnitudes);
  /// Afterwards it holds a square or rows, never both; rows only if they do not outnumber the
  /// terms. Call it before reading the summary.
  void finish();
  /// Puts the rows that it keeps into one piece, whose columns are quicker to read, and measures
  /// them if they are many.
  void join_kept_rows();

  [[nodiscard]] Factorization factorization() const { return factorization_; }
  [[nodiscard]] const arma::vec& shift() const { return *shift_; }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] std::size_t width() const { return shift_->n_elem; }
  [[nodiscard]] std::size_t terms() const { return width() - 1 - targets_; }
  [[nodiscard]] const arma::mat& square() const { return square_; }
  /// Null unless a category is demeaned.
  [[nodiscard]] std::shared_ptr<const LevelMeans> levels() const { return levels_; }
  /// The variation within the levels and these rows, a column for each, as a summary that has no
  /// levels.
  [[nodiscard]] Summary within_levels_and(const CompactMatrix& rows) const;
  [[nodiscard]] arma::mat kept_rows() const;
  /// The same without a copy, if they are dense.
  [[nodiscard]] LazyMatrix shared_rows() const;
  /// Of the kept rows, if they are known without a pass over them.
  [[nodiscard]] std::optional<Spreads> spreads() const;
  /// Per column, the length of what a change of shift or terms computed it from. The column may be
  /// far shorter now, but keeps that rounding error. Empty if there was no such change.
  [[nodiscard]] const arma::vec& inherited() const { return inherited_; }
  /// Per column, what has been taken off its sum of squares. Its cross products keep the rounding
  /// error of that. Empty if nothing has.
  [[nodiscard]] const arma::vec& cancelled() const { return cancelled_; }
  /// True if a column was so small that its cross products underflowed.
  [[nodiscard]] bool underflowed() const { return underflowed_; }

  /// The summary of the terms and one of the targets, which is what a fit takes.
  [[nodiscard]] Summary for_target(std::size_t target) const;

  /// Its cross products less those of some of its rows. Nothing if those hold most of a column,
  /// which would cancel.
  [[nodiscard]] std::optional<Summary> without(Summary part) const;

  /// These rows of ZᵀZ. Requires the factorization `cholesky`.
  [[nodiscard]] arma::mat products_with(const arma::uvec& columns) const;

  /// Σ v·(cᵀz)² for each column c of `combinations`, where z = [1, φ, y] − anchor.
  [[nodiscard]] std::vector<Wide> sums_of_squares(const arma::vec& anchor,
                                                  arma::mat combinations) const;

 private:
  Summary(Factorization factorization, std::shared_ptr<const arma::vec> shift, std::size_t targets)
      : factorization_(factorization), shift_(std::move(shift)), targets_(targets) {}

  void add_square(const arma::mat& square);
  void add_to_sums(const SparseColumns& rows, const arma::vec& weights,
                   std::span<const std::uint64_t> levels);
  void add_sparse_products(double sign, const CompactMatrix& rows);
  void settle_sums();
  void note_cancelled(const arma::vec& squares);
  [[nodiscard]] bool has_sparse_levels() const {
    return sums_ || (levels_ && levels_->is_sparse());
  }
  void compress_if_due();
  void compress();
  void add_to_square(const MixedMatrix& rows);
  template <class Visit>
  void for_each_block(const Visit& visit) const;

  Factorization factorization_;
  std::shared_ptr<const arma::vec> shift_;
  std::size_t targets_;
  Totals totals_;
  std::vector<std::shared_ptr<const MixedMatrix>> kept_;  ///< Shared, so that adding is cheap.
  std::vector<std::shared_ptr<const Spreads>> spreads_;   ///< Of those pieces that were measured.
  std::size_t kept_count_ = 0;
  arma::mat square_;
  std::shared_ptr<LevelMeans> levels_;  ///< Copied before a change, if it is shared.
  /// Takes its place while sparse rows are added. It is copied likewise.
  std::shared_ptr<LevelSums> sums_;
  SharedList<std::size_t> crossed_;
  arma::vec inherited_, cancelled_;
  bool underflowed_ = false;
};

/// Which summary a row is added to. Unless a pass says otherwise, that of its fold.
using Key = std::uint32_t;
constexpr Key kTestKey = UINT32_MAX;

/// Only keys that have rows have a summary, and all have the same shift.
using Summaries = std::map<Key, Summary>;

/// Finished. There must be at least one.
Summary sum_of(const Summaries& summaries);

}  // namespace basisfit
