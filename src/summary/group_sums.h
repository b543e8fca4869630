#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>

#include "dataset/tally.h"
#include "summary/summarize.h"

namespace basisfit {

/// The cross products of every group, summed in one pass over rows that come in any order. That
/// spares sorting them, as long as no fit needs more than its summary.
class GroupSums {
 public:
  /// True if the groups can have one summary each, of the same few terms from inputs as they are
  /// read.
  static bool suit(const Dataset& dataset, const Basis& basis);

  /// The basis must outlive it.
  GroupSums(const Schema& schema, const Basis& basis);

  /// As `GroupedRows::GroupWork`.
  [[nodiscard]] std::function<void(std::span<const std::uint32_t>)> add(const Batch& batch);

  /// What `summarize` would give for that group's rows, but for their counts. Nothing if cross
  /// products cannot serve it.
  [[nodiscard]] std::optional<SummarizedRows> of(std::size_t group, const Schema& schema) const;

  /// Where a group's numbers lie in its record. Each list is padded to whole vectors.
  struct Layout {
    std::size_t inputs, width;  ///< The count of [1, Φ, y].
    std::size_t padded_inputs, padded_width;
    std::size_t size;
  };

 private:
  struct Group {
    Totals totals;
    std::vector<Trend> trends;  ///< Of each input, until all have turned.
  };

  void add_rows(const Batch& batch, std::span<const std::uint32_t> rows, const arma::mat& z,
                std::span<const std::uint32_t> groups);
  [[nodiscard]] const double* record(std::size_t group) const;

  const Basis& basis_;
  Layout layout_;
  std::vector<Group> groups_;
  std::deque<arma::mat> pages_;  ///< With a column for each group.
};

}  // namespace basisfit
