#pragma once

#include <functional>
#include <set>

#include "basis/basis.h"
#include "dataset/dataset.h"
#include "summary/factor.h"

namespace basisfit {

struct SummaryOptions {
  Factorization factorization = Factorization::qr;
  /// The key of a training row, if that is not its fold.
  std::function<Key(const RowKey&)> key_of = {};
  bool finds_sorting = false;  ///< See `SummarizedRows::sorted_by`.
  bool tallies = true;         ///< Without it, the schema stays the dataset's.
};

struct SummarizedRows {
  std::vector<Summaries> by_basis;  ///< All finished.
  RowCounts counts;
  Schema schema;  ///< The dataset's, with the extents and means of the training rows.
  /// Of several targets, those that some row lacks. Their columns of the summaries mean nothing.
  std::set<std::size_t> targets_with_gaps;
  std::optional<std::size_t> sorted_by = {};  ///< As `sorting_input`.

  [[nodiscard]] SummarizedRows for_target(std::size_t target) const;
};

/// One pass over the rows and their test file, however many bases and keys there are.
SummarizedRows summarize(const Dataset& dataset, const std::vector<Basis>& bases,
                         const SummaryOptions& options);

/// Of all training rows. It takes a second pass, by QR, if the `first` way keeps too few digits.
Factor factor_of_rows(const Dataset& dataset, const Basis& basis, Factorization first,
                      bool has_priors);

}  // namespace basisfit
