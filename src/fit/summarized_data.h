#pragma once

#include "fit/prepared_data.h"
#include "fit/request.h"
#include "select/backtest.h"
#include "summary/keys.h"

namespace basisfit {

/// One candidate basis, and the rows as it sees them.
struct SummarizedBasis {
  Basis basis;
  Summaries folds;  ///< Of the training rows.
  std::optional<Summary> test;
  const BasisRequest* request = nullptr;  ///< What it was learned from, unless there are no rows.

  [[nodiscard]] Factorization factorization() const {
    return folds.begin()->second.factorization();
  }
};

/// All that fitting needs, whether it came from rows or from summary files.
struct SummarizedData {
  Schema schema;
  std::vector<SummarizedBasis> candidates;
  std::uint64_t rows_dropped = 0;
  const Dataset* rows = nullptr;  ///< Null if there are only summaries.
  bool is_small = false;          ///< Another pass over the rows costs next to nothing.
  const Dataset* test_file = nullptr;
  const Dataset* all_inputs = nullptr;      ///< As in `FitRows`.
  std::optional<BacktestPlan> series = {};  ///< If the rows have a time.
};

/// Summarizes the rows for the bases of these numbers: by QR if `must_use_qr` or if that takes no
/// time, and otherwise by cross products.
SummarizedData summarize_data(const FitRows& data, const std::vector<std::size_t>& numbers,
                              const FitRequest& request, bool must_use_qr);

SummarizedData summarize_data(const Sources& summaries, const FitRequest& request);

}  // namespace basisfit
