#pragma once

#include "estimate/penalized.h"
#include "fit/data/prepared_data.h"
#include "fit/request.h"
#include "select/backtest.h"
#include "summary/summarize.h"
#include "summary/summary.h"

namespace basisfit {

struct Shard;

/// One candidate basis, and the rows as it sees them.
struct SummarizedBasis {
  Basis basis;
  Summaries folds;  ///< Of the training rows.
  std::optional<Summary> test;

  [[nodiscard]] Factorization factorization() const {
    return folds.begin()->second.factorization();
  }
};

/// All that fitting needs, whether it came from rows or from summary files.
struct SummarizedData {
  Schema schema;
  std::vector<SummarizedBasis> candidates;
  std::uint64_t rows_dropped = 0;
  const View* view = nullptr;                 ///< Null if there are only summaries.
  bool is_small = false;                      ///< Another pass over the rows costs next to nothing.
  std::optional<std::size_t> sorted_by = {};  ///< An input that only rises or falls, in few rows.
  std::optional<BacktestPlan> series = {};    ///< If the rows have a time.
  bool has_inner_targets = false;             ///< As in `RowCounts`.
  std::optional<ScalingRule> scaling = {};    ///< Of working rows, which must not set their own.
};

/// By QR if `must_use_qr` or if that takes no time, and otherwise by cross products.
SummarizedRows summarize_view(const View& view, bool must_use_qr, bool tallies = true);

/// The same as a fit takes it. The view must outlive it.
SummarizedData summarize_data(const View& view, bool must_use_qr);

SummarizedData summarize_data(Shard shard, const std::string& name, const FitRequest& request);

}  // namespace basisfit
