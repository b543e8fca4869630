#pragma once

#include "fit/data/prepared_data.h"
#include "fit/request.h"
#include "select/backtest.h"
#include "summary/keys.h"
#include "summary/summarize.h"

namespace basisfit {

struct Shard;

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
  const FitRows* rows = nullptr;              ///< Null if there are only summaries.
  bool is_small = false;                      ///< Another pass over the rows costs next to nothing.
  std::optional<std::size_t> sorted_by = {};  ///< An input that only rises or falls, in few rows.
  std::optional<BacktestPlan> series = {};    ///< If the rows have a time.
};

/// The training rows and the test file, summarized for all their targets at once.
struct SharedSummaries {
  SummarizedRows rows, test_rows;

  [[nodiscard]] bool serve(std::size_t target) const {
    return !rows.targets_with_gaps.contains(target) &&
           !test_rows.targets_with_gaps.contains(target);
  }
};

SharedSummaries summarize_all_targets(const FitRows& data, const FitRequest& request);

/// Summarizes the rows for the bases of these numbers: by QR if `must_use_qr` or if that takes no
/// time, and otherwise by cross products.
SummarizedData summarize_data(const FitRows& data, const std::vector<std::size_t>& numbers,
                              const FitRequest& request, bool must_use_qr);

SummarizedData summarize_data(Shard shard, const std::string& name, const FitRequest& request);

}  // namespace basisfit
