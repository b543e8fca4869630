#pragma once

#include <deque>
#include <optional>
#include <span>

#include "dataset/grouped_rows.h"
#include "dataset/tally.h"
#include "summary/summarize.h"

namespace basisfit {

/// The cross products of every group, summed in one pass over rows that come in any order. That
/// spares keeping them sorted, as long as no fit needs more than its summary.
class GroupSums : public GroupedRows::GroupWork {
 public:
  /// True if the groups can have one summary each, of the same few terms from inputs as they are
  /// read.
  static bool suit(const Dataset& dataset, const Basis& basis);

  /// The basis must outlive it.
  GroupSums(const Schema& schema, const Basis& basis);

  void expect(std::size_t groups) override;
  void add(const Batch& batch, std::span<const std::uint32_t> groups) override;

  /// What `summarize` would give for that group's rows, but for their counts. Nothing if cross
  /// products cannot serve it.
  [[nodiscard]] std::optional<SummarizedRows> of(std::size_t group, const Schema& schema) const;

  /// True if some group has too few rows for cross products.
  [[nodiscard]] bool has_small_group() const;

  /// A group's record has the inputs' least values, greatest values and weighted sums; the shift,
  /// which is its first row; and the cross products. The last two are padded to whole vectors.
  struct Layout {
    std::size_t inputs, width;  ///< The count of [1, Φ, y].
    std::size_t padded_width;
    std::size_t size;
  };

 private:
  struct Group {
    Totals totals;
    std::vector<Trend> trends;  ///< Of each input, until all have turned.
  };

  /// Some rows of one group, whose [1, Φ, y] follow each other in `z`.
  void add_run(std::size_t group, const Batch& batch, std::span<const std::uint32_t> rows,
               const double* weights, double* z);
  [[nodiscard]] const double* record(std::size_t group) const;

  const Basis& basis_;
  Layout layout_;
  std::vector<Group> groups_;
  std::deque<arma::mat> pages_;  ///< With a column for each group.
};

}  // namespace basisfit
